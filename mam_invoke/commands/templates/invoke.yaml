# Defaults for `mam loop` and `inv loop`. Uncomment `mam:` and the options that you want.
# mam:
#   creator: claude    # an agent CLI, a member of `team`, or a tmux session
#   reviewer: [codex]
#   check: [@CHECK@]    # must pass before each review
#   max_loop: 3
#   # For agents in tmux, use this in place of `creator` and `reviewer`, and run `inv mam.up`:
#   # team:
#   #   - {name: builder, role: creator, agent: claude}
#   #   - {name: critic, role: reviewer, agent: codex}
