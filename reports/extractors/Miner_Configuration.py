"""Reads the pools out of a miner's JSON configuration, in XMRig's form, wherever it lies in the data."""
import json
import re

LONGEST_LIST = 1 << 16


def extract_config(data: bytes) -> dict[str, object]:
    pools: list[dict[str, str]] = []
    for start in re.finditer(rb'"pools"\s*:\s*(?=\[)', data):
        try:
            found, _ = json.JSONDecoder().raw_decode(data[start.end():start.end() + LONGEST_LIST].decode("latin-1"))
        except ValueError:
            continue
        for pool in found:
            if isinstance(pool, dict) and isinstance(pool.get("url"), str) and pool not in pools:
                pools.append(pool)
    if not pools:
        return {}
    return {"CNCs": [pool["url"] if "://" in pool["url"] else f"tcp://{pool['url']}" for pool in pools],
            "raw": {"pools": [{key: pool[key] for key in ("url", "user", "pass", "algo", "coin") if pool.get(key)}
                              for pool in pools]}}
