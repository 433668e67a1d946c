"""Every feature, through each interface, at three sizes."""
