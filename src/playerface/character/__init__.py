"""PokerFace-GAN: a photo becomes a neutral character."""
