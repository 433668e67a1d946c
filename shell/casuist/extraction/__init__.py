"""Named entity recognition with a dictionary, a CRF or a flat-lattice transformer."""
