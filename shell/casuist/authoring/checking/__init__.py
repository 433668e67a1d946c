"""Static analysis: finds dead rules, conflicting rules and uncovered inputs."""
