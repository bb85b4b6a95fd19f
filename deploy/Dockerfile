# From the top of a clone: docker build -f deploy/Dockerfile -t copydesk .
FROM python:3.13-slim

# For destinations of the kind `git`.
RUN apt-get update && apt-get install -y --no-install-recommends git openssh-client && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements-dev.txt "/src[postgres,tracing]" \
    && useradd --create-home --uid 1000 copydesk \
    && install -d -o copydesk /desk /home/copydesk/.cache

USER copydesk
ENV COPYDESK_HOME=/desk COPYDESK_LOG_FORMAT=json
WORKDIR /desk
VOLUME ["/desk", "/home/copydesk/.cache"]
EXPOSE 8470
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/healthz')"]
ENTRYPOINT ["copydesk"]
CMD ["up", "--host", "0.0.0.0", "--port", "8470"]
