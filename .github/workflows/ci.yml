name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: ~/.cache/copydesk
          key: copydesk-${{ hashFiles('worker/embedded/programs.py', 'worker/embedded/ollama_versions.py', 'copydesk/agents/local_models.py') }}
      - run: .ci/run
