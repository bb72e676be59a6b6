# Reviews each pull request with a headless Claude Code. docs/recipes.md explains it.
name: Review
on: pull_request

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  review:
    # Only branches of this repository. A fork must never get the key, and Dependabot gets none.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      HEAD: ${{ github.event.pull_request.head.sha }}
    steps:
      # The base is checked out, so the config and the templates are not the pull request's.
      - uses: actions/checkout@v4
        with:
          ref: ${{ env.BASE }}
          fetch-depth: 0
          persist-credentials: false

      - name: Install
        env:
          MAM_SOURCE: ${{ vars.MAM_SOURCE }}
        run: |
          if [ -z "$MAM_SOURCE" ]; then
            echo "::error::Set the repository variable MAM_SOURCE to where pip finds mam_invoke."
            exit 1
          fi
          pipx install "$MAM_SOURCE"
          npm install -g --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code

      - name: Review
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TITLE: ${{ github.event.pull_request.title }}
        run: |
          mam review --base "$BASE" --head "$HEAD" --task "Pull request: $TITLE" \
            --reviewer claude: --no-check --no-setup --wait-timeout 10m

      - name: Report
        id: report
        if: ${{ !cancelled() }}
        run: |
          mam report --format md >> "$GITHUB_STEP_SUMMARY"
          mam report --format sarif --out "$RUNNER_TEMP/review.sarif"

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        with:
          sarif_file: ${{ runner.temp }}/review.sarif
          category: mam
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ env.HEAD }}
