"""Fine-tuning a Hugging Face chat model on trajectories, to serve as the direct predictor."""
