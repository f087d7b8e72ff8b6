"""Find work that may have been copied. Nothing here touches a score."""
