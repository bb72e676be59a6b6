"""The Invoke surface. Every `inv` command imports it, so task bodies import what they need."""

from mam_invoke.tasks.config import leave_our_variables_to_us

leave_our_variables_to_us()
