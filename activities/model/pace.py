"""Learns from an endpoint's refusals when the next request may be sent. Callers pass in the time."""

from collections import deque

from activities.model.faults import RATE_LIMITED, Fault

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 15
_FAILURES_IN_AN_OUTAGE = 3
_SECONDS_FOR_A_TRIAL = 2
_MEASURED_SECONDS = 60  # Most limits are for a minute.
_FORGOTTEN_AFTER_SECONDS = 300
_MARGIN = 1.03
_SPEEDUP = 0.0006
_LONGEST_FIRST_GAP = 1
_SHORTEST_GAP = 0.005


class Pace:
    """A refusal pauses the endpoint, and single requests then try it until one is accepted.

    After a rate limit, requests are spaced at the rate that was seen to get through. Each accepted one shortens the
    gap a little more than the last, so that a limit which has been lifted is soon left behind.
    """

    def __init__(self) -> None:
        self.not_before = 0.0
        self.gap = 0.0
        self.cause: Fault | None = None  # Why requests are paused or spaced.
        self.paused_since: float | None = None
        self._pause = 0.0
        self._refused_at = float("-inf")
        self._failures = 0
        self._streak = 0
        self._accepted: deque[float] = deque()
        self._measured_gaps: deque[float] = deque(maxlen=10)

    def sent(self, now: float) -> None:
        if self.paused_since is not None:
            self.not_before = now + max(self._pause, _SECONDS_FOR_A_TRIAL)
            return
        if now - self.not_before > _FORGOTTEN_AFTER_SECONDS:
            self.gap, self.cause = 0, None
        self.not_before = now + self.gap

    def accepted(self, sent_at: float) -> None:
        self._failures = 0
        if self.paused_since is None:
            self._speed_up()
            while self._accepted and self._accepted[0] < sent_at - _MEASURED_SECONDS:
                self._accepted.popleft()
        elif sent_at >= self._refused_at:
            self._end_pause(sent_at - self.paused_since, sent_at)
        self._accepted.append(sent_at)

    def refused(self, fault: Fault, sent_at: float, now: float) -> None:
        # This request was sent before the pause began, so its refusal does not lengthen the pause.
        if sent_at < self._refused_at:
            if fault.retry_after:
                self.not_before = max(self.not_before, now + fault.retry_after)
            return
        self._failures += 1
        is_about_all_requests = fault.code == RATE_LIMITED or fault.retry_after
        if not is_about_all_requests and self._failures < _FAILURES_IN_AN_OUTAGE:
            return
        if self.paused_since is None:
            self.paused_since, self._pause = now, _FIRST_PAUSE
        else:
            self._pause = min(max(self._pause * 3, self.gap), _LONGEST_PAUSE)
        self.cause, self._refused_at = fault, now
        self.not_before = now + (fault.retry_after or self._pause)

    def _speed_up(self) -> None:
        self._streak += 1
        self.gap *= max(1 - _SPEEDUP * self._streak, 0)
        if self.gap < _SHORTEST_GAP:
            self.gap, self.cause = 0, None

    def _end_pause(self, paused_for: float, now: float) -> None:
        if self.cause and self.cause.code == RATE_LIMITED:
            measured = (now - min(self._accepted)) / len(self._accepted) if self._accepted else paused_for
            measured = min(measured, _MEASURED_SECONDS)
            if self.gap:
                # Requests never got through faster than the limit allows, so the shortest gap is the best estimate.
                self._measured_gaps.append(measured)
                self.gap = min(self._measured_gaps) * _MARGIN
            else:  # A first 429 may be a stray one on a quiet desk, where the measured rate says nothing of the limit.
                self._measured_gaps.clear()
                self.gap = min(measured, paused_for, _LONGEST_FIRST_GAP) * _MARGIN
            self._streak = 0
        else:
            self.gap, self.cause = 0, None
        self._accepted.clear()
        self.paused_since, self.not_before = None, now + self.gap
