from tests.helpers.window import bench, open_source

__all__ = ["bench", "open_source"]
