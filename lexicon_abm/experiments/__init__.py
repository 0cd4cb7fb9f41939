"""Many runs: samples of one setting, and sweeps over settings."""
