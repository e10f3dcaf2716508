"""`penumbra doctor`: tries each thing that an alert depends on."""
