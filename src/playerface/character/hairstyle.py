"""Which hairstyle a photo shows, from where its hair lies in the aligned frame and from the stylist's chances."""

from torch import Tensor

from playerface.character.stylist import Style
from playerface.rig import Rig
from playerface_data.parts import Part


def choose_hairstyle(rig: Rig, parts: Tensor, style: Style) -> str | None:
    """`parts` is [S, S], and `style` has one row. None if the rig has no hairstyles."""
    name = _hairstyle(parts, style)
    return name if name in rig.hairstyle_names else next(iter(rig.hairstyle_names), None)


def _hairstyle(parts: Tensor, style: Style) -> str:
    def sides(top: float, bottom: float, part: Part = Part.HAIR) -> Tensor:
        """The part's share of the frame's left and right, between two heights. The eyes are at 0.47."""
        band = parts[round(top * len(parts)) : round(bottom * len(parts))] == part
        return band.float().mean(0).view(2, -1).mean(1)

    def chance(attribute: str) -> float:
        return float(style.chance(attribute))

    masculine, fringe, wavy = chance("Male") > 0.5, chance("Bangs"), chance("Wavy_Hair")
    # A turned head shows the back of its hair on one side, so width is judged by the other.
    crown, temples, cheeks = sides(0, 0.2).mean(), sides(0.25, 0.45).min(), sides(0.6, 0.8).mean()
    shoulders = sides(0.9, 1).mean()
    if shoulders > 0.22 and (cheeks > 0.15 or not masculine):
        return "waves" if wavy > 0.45 else "long"
    if cheeks > 0.15 and not masculine:
        return "bob"
    if sides(0, 0.25, Part.HAT).mean() > 0.2:
        return "swept" if masculine else "bun"
    if (crown > 0.55 and temples > 0.3 and fringe < 0.2) or (masculine and crown > 0.5 and wavy > 0.55):
        return "curls"
    if chance("Bald") > 0.4 or crown < 0.06:
        return "receding" if temples > 0.03 else "bald"
    if crown < (0.34 if masculine else 0.2) and temples < 0.11:
        return "buzz"
    if masculine:
        return "crop" if fringe > 0.15 else "swept"
    return "crop" if fringe > 0.5 else "bun"
