"""A load run against any server: its plan, its processes and its report."""
