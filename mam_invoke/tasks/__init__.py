"""The Invoke surface. Every `inv` command imports it, so task bodies import what they need."""
