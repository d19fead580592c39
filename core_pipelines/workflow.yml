# Checks each pull request, and promotes from main. Tests each target of core.toml on both, and every night.
#
# Set the variable CORE_PACKAGE to what pip should install: CORE's wheel or git URL, at a fixed version.
# To judge targets' reworded answers, include the extra, as in: core-platform[judge] @ URL
# To promote, name a [store] in core.toml, and set the secrets CORE_SIGNING_KEY, AWS_ACCESS_KEY_ID and
# AWS_SECRET_ACCESS_KEY in the environment "production". Give the repository's own AWS secrets read access only.
# Give the job "targets" each key that an api_key_env names, and fetch any log before its step "Test each target".
name: CORE

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  CORE_PACKAGE: ${{ vars.CORE_PACKAGE }}
  AWS_DEFAULT_REGION: ${{ vars.AWS_REGION || 'us-east-1' }}
  # AWS_ENDPOINT_URL: https://s3.example.org    # for a store that is not Amazon's

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: pip install "${CORE_PACKAGE:?Set the repository variable CORE_PACKAGE}"
      - name: Test and compare
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          # With a store, the comparison is with the live release. Without one, it is with the base branch.
          before=()
          store=$(python -c 'import tomllib; print("store" in tomllib.loads(open("core.toml", encoding="utf-8-sig").read()))')
          if [ "$store" = False ]; then
            git worktree add --quiet --detach "$RUNNER_TEMP/base" "$BASE"
            before=("$RUNNER_TEMP/base")
          fi
          failed=0
          core test --fresh --junit junit.xml || failed=1
          core diff "${before[@]}" --markdown --check >> "$GITHUB_STEP_SUMMARY" || failed=1
          core report --out report.html
          exit $failed
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: core-report
          path: |
            junit.xml
            report.html

  targets:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: pip install "${CORE_PACKAGE:?Set the repository variable CORE_PACKAGE}"
      - name: Test each target
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          # BOT_KEY: ${{ secrets.BOT_KEY }}
        run: |
          names=$(python -c 'import tomllib; print(*tomllib.loads(open("core.toml", encoding="utf-8-sig").read()).get("targets", ()))')
          failed=0
          for name in $names; do
            core test --target "$name" --junit "junit-$name.xml" || failed=1
          done
          exit $failed
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: core-targets
          path: junit-*.xml
          if-no-files-found: ignore

  promote:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    concurrency: core-promote
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the history tells a deliberate revert from an old job that is run again
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: pip install "${CORE_PACKAGE:?Set the repository variable CORE_PACKAGE}"
      - name: Promote
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          CORE_SIGNING_KEY: ${{ secrets.CORE_SIGNING_KEY }}
        run: |
          store=$(python -c 'import tomllib; print("store" in tomllib.loads(open("core.toml", encoding="utf-8-sig").read()))')
          if [ "$store" = True ]; then
            core run
          else
            echo "core.toml names no [store], so the packs are tested and nothing is promoted."
            core test
          fi
