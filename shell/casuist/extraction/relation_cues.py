"""Negation, uncertainty and conjunction cues, in normalized lower-case English and Chinese."""

import re

NEGATION = re.compile(
    r"没有?|未|无(?!论)|不(?![仅但少论])|并非|排除|除了"
    r"|\b(?:no|not(?! only)|never|without|neither|nor|none|absent|cannot|free|except|ruled out)\b"
    r"|n't\b"
)
UNCERTAINTY = re.compile(
    r"是否|有无|有没有|是不是|可能|也许|疑|好像|不确定|不清楚|不知|不详|未知|不排除|[未没]有?(?:检|查|测)"
    r"|如果|假如|若|担心|吗|\?"
    r"|\b(?:if|whether|maybe|perhaps|possibl[ey]|might|suspect(?:ed)?|unsure|unknown"
    r"|not (?:sure|known|checked|measured))\b"
)
CONJUNCTION = r"(?: ?(?:、|/|&|和|与|以及|及|或者|或|,? and |,? n?or ) ?(?:the )?)"
CLAUSE_END = re.compile(r"[;。!\n]|(?<=\?)|(?<!\d)[,.]|[,.](?!\d)|(?<!不)但是?|\bbut\b")
