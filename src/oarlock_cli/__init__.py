"""The `oarlock` command. It stands apart from `paddle`, so that it still starts when that has been overwritten."""
