"""The Invoke surface. Every `inv` command imports it, so task bodies import what they need."""

from mam_invoke.tasks import invoke_internals
from mam_invoke.tasks.flags import Values

invoke_internals.leave_our_variables_to_us()
invoke_internals.leave_our_sections_to_us()
invoke_internals.explain_broken_yaml()
invoke_internals.refuse_bare_repeats(Values)
