"""The ways in which providers limit a rate. Each is asked with the time, and gives the seconds to wait, or 0."""

from collections import deque


class SlidingWindow:
    def __init__(self, requests, seconds):
        self._requests, self._seconds, self._accepted = requests, seconds, deque()

    def __call__(self, now):
        while self._accepted and self._accepted[0] <= now - self._seconds:
            self._accepted.popleft()
        if len(self._accepted) == self._requests:
            return self._accepted[0] + self._seconds - now
        self._accepted.append(now)
        return 0


class FixedWindow:
    def __init__(self, requests, seconds):
        self._requests, self._seconds, self._window, self._used = requests, seconds, None, 0

    def __call__(self, now):
        if (window := now // self._seconds) != self._window:
            self._window, self._used = window, 0
        if self._used == self._requests:
            return self._seconds - now % self._seconds
        self._used += 1
        return 0


class TokenBucket:
    def __init__(self, requests, seconds, burst=None):
        self._rate, self._filled_at = requests / seconds, 0
        self._size = self._tokens = burst or requests

    def __call__(self, now):
        self._tokens = min(self._size, self._tokens + (now - self._filled_at) * self._rate)
        self._filled_at = now
        if self._tokens < 1:
            return (1 - self._tokens) / self._rate
        self._tokens -= 1
        return 0
