"""Real parts that a test runs beside the cluster: webhooks, drivers and the like. Your own tests can use them too."""
