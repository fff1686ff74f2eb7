"""Fixes as data, so that each caller can word them for its own reader."""

from __future__ import annotations

import shlex
from dataclasses import replace

from .._core.findings import Finding, Proposal
from .toolkit import either


def proposing(finding: Finding, *proposals: Proposal) -> Finding:
    """Give a finding these alternatives as its fix. Those without words are left out."""
    kept = tuple(each for each in proposals if each.words)
    return replace(finding, fix=either(*(each.words for each in kept)), proposals=kept)


def proposals_of(finding: Finding) -> tuple[Proposal, ...]:
    return finding.proposals or (Proposal(finding.fix),)


def install(*requirements: str) -> Proposal:
    distinct = tuple(dict.fromkeys(requirements))
    return Proposal(f"Run `pip install {shlex.join(distinct)}`.", packages=distinct)


def for_an_inventory(finding: Finding) -> Finding:
    """Word the fix as entries of an inventory, because the next run would undo a pip command."""
    return proposing(finding, *map(_as_entry, finding.proposals)) if finding.proposals else finding


def _as_entry(proposal: Proposal) -> Proposal:
    if proposal.framework:
        libraries = f", with {proposal.libraries}" if proposal.libraries else ""
        return replace(proposal, words=f"Take `framework: {proposal.framework}`{libraries}.")
    if proposal.packages:
        entries = " and ".join(f"`{each}`" for each in proposal.packages)
        return replace(proposal, words=f"In the inventory, write {entries}.")
    return proposal
