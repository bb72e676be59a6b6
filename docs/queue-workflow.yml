# One job for each open item of a checklist, then one job that lands them.
# Save it as .github/workflows/queue.yml. The team and the checks come from invoke.yaml.
# Set the repository variable MAM_SOURCE to where pip finds mam_invoke: a wheel's URL, or git+URL.
name: Queue

on: workflow_dispatch

permissions:
  contents: write

concurrency: queue-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  CHECKLIST: TODO.md
  BRANCHES: queue/${{ github.run_id }}
  MAM_SOURCE: ${{ vars.MAM_SOURCE }}
  # Change these two to suit your project.
  INSTALL_PROJECT: pip install -e .
  INSTALL_AGENTS: >-
    npm install --global --allow-scripts=@anthropic-ai/claude-code
    @anthropic-ai/claude-code @openai/codex
  GIT_AUTHOR_NAME: Queue
  GIT_AUTHOR_EMAIL: queue@example.invalid
  GIT_COMMITTER_NAME: Queue
  GIT_COMMITTER_EMAIL: queue@example.invalid

jobs:
  list:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      items: ${{ steps.list.outputs.items }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - id: install
        run: |
          if [ -z "$MAM_SOURCE" ]; then
            echo "::error::Set the repository variable MAM_SOURCE to where pip finds mam_invoke."
            exit 1
          fi
          pip install "$MAM_SOURCE"
      - id: list
        name: List the open items under the first heading that has any
        run: |
          mam queue "$CHECKLIST" --dry --json --creator "" | python -c '
          import json, sys
          items = json.load(sys.stdin)["items"]
          numbers = [each["item"] for each in items if each["stage"] == items[0]["stage"]]
          print(f"items={numbers}")
          ' >> "$GITHUB_OUTPUT"

  work:
    needs: list
    if: needs.list.outputs.items != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        item: ${{ fromJSON(needs.list.outputs.items) }}
    env:
      ITEM: ${{ matrix.item }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$MAM_SOURCE" && eval "$INSTALL_PROJECT && $INSTALL_AGENTS"
      - name: Let the sandbox of Codex start
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - id: work
        name: Run the loop, and push the approved change, with its tick as a second commit
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          mam queue "$CHECKLIST" --only "$ITEM" --no-worktree --commit --branch "$BRANCHES/$ITEM" \
            --wait-timeout 10m
          git commit --quiet --no-verify --message "Tick item $ITEM" -- "$CHECKLIST"
          git push --force origin "$BRANCHES/$ITEM"

  land:
    needs: [list, work]
    if: ${{ !cancelled() && needs.work.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.ref_name }}
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$MAM_SOURCE" && eval "$INSTALL_PROJECT"
      - id: land
        name: Land the branches that pass the checks together, tick their items, and push
        run: |
          branches=()
          for ref in $(git for-each-ref --sort=version:refname --format='%(refname:lstrip=2)' \
              "refs/remotes/origin/$BRANCHES/"); do
            branches+=(--branch "$ref^")
          done
          if [ "${#branches[@]}" = 0 ]; then
            echo "No item was approved."
            exit 2
          fi
          status=0
          results=$(mam land --json "${branches[@]}") || status=$?
          landed=$(python -c '
          import json, sys
          print(*(each["branch"][:-1] for each in json.load(sys.stdin) if each["outcome"] == "landed"))
          ' <<< "$results")
          for ref in $landed; do
            # With no context, since git takes ticks on neighbouring lines for a conflict.
            tick() { git diff --unified=0 "$ref^" "$ref" | git apply --unidiff-zero "$@"; }
            tick --reverse --check 2> /dev/null || tick || status=4
          done
          git diff --quiet -- "$CHECKLIST" ||
            git commit --quiet --no-verify --message "Tick the landed items" -- "$CHECKLIST"
          git push origin HEAD
          exit "$status"
