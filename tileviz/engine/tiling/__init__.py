"""Masks, their tilings and the ranking of them (Jiang et al., ICMR 2014). Arrays in, arrays out."""
