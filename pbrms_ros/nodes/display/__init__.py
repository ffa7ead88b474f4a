"""Pictures for rviz2. Start at dashboard.py."""
