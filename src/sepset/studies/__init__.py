"""The two source studies, run again through the public interface."""
