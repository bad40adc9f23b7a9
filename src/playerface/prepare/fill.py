"""Writes chunks of faces into a store, with progress, and ends with the neutral pool's contact sheet."""

import logging
from collections.abc import Iterable, Sequence

from tqdm import tqdm

from playerface_data.neutral_pool import choose_pool
from playerface_data.pictures import contact_sheet
from playerface_data.store import REJECTED, Face, Rejection, Split, Store, StoreWriter

log = logging.getLogger(__name__)
POOL_SHEET = "neutral_pool.jpg"


def fill_store(writer: StoreWriter, chunks: Iterable[Sequence[Face | Rejection]], total: int) -> Store:
    with tqdm(total=total, initial=writer.done, desc="prepare", unit="face", mininterval=1) as progress:
        for chunk in chunks:
            writer.append(chunk)
            progress.update(len(chunk))
    store = writer.finish()
    pool = choose_pool(store)
    if len(pool):
        contact_sheet(store.images[pool[:: -(-len(pool) // 96)]], columns=12, side=128).save(store.root / POOL_SHEET)
    counts = ", ".join(f"{len(store.rows(split))} {split.name.lower()}" for split in Split)
    log.info("%s: %s; %d in the neutral pool", store.root, counts, len(pool))
    if store.manifest.rejected:
        log.info("%d rejected: see %s", store.manifest.rejected, store.root / REJECTED)
    return store
