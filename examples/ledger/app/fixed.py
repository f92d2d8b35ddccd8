"""The same API with its bug fixed: every attempt at a payment has the same key."""

import api

api.serve(lambda payment: f"payment-{payment['id']}")
