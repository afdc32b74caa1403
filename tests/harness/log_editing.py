"""Edits logs with h5py, and computes their digest as docs/log.md describes it."""

import hashlib
import json
import re
import shutil

import h5py


def datasets(log):
    names = []
    log.visititems(lambda name, item: names.append("/" + name)
                   if isinstance(item, h5py.Dataset) else None)
    return names


def hash_of(dataset):
    values = dataset[...]
    rows, columns = (*values.shape, 1)[:2]
    if values.dtype == object:
        data, code = b"".join(text + b"\0" for text in values), "text"
    else:
        data, code = values.tobytes(), f"{values.dtype.kind}{values.dtype.itemsize}"
    return hashlib.sha256(data + f"{code} {rows} {columns}".encode()).hexdigest()


def entries(log):
    found = {name: hash_of(log[name]) for name in datasets(log) if not name.startswith("/digest/")}
    found |= {"@" + name: hashlib.sha256(str(value).encode()).hexdigest()
              for name, value in log.attrs.items() if name != "digest"}
    return dict(sorted(found.items()))


def digest(log):
    lines = "".join(f"{value}  {name}\n" for name, value in entries(log).items())
    return hashlib.sha256(lines.encode()).hexdigest()


def seal(log):
    """Gives an edited log a digest that fits."""
    del log["digest"]
    for name, column in zip(("name", "sha256"), zip(*entries(log).items())):
        log.create_dataset("digest/" + name, data=column, dtype=h5py.string_dtype())
    log.attrs["digest"] = digest(log)


def edit_record(log, change, name="record"):
    record = json.loads(log[name][0])
    change(record)
    log[name][0] = json.dumps(record)


def edited(source, change, name="edited.h5"):
    copy = source.parent / name
    shutil.copy(source, copy)
    with h5py.File(copy, "r+") as log:
        change(log)
    return copy


def as_older(source, lacking=()):
    """A copy without what earlier releases did not write, and without the keys in `lacking`."""
    def strip(record):
        for key in ("digests", "assumptions", "acceptance", "waivable"):
            del record[key]
        text = record["provenance"]["campaign_text"].split("\n# The defaults")[0]
        for key in lacking:
            text, count = re.subn(rf"(?m)^{key} = .*\n", "", text)
            assert count > 0, key
        record["provenance"]["campaign_text"] = text

    def change(log):
        del log["digest"], log.attrs["digest"]
        for name in datasets(log):
            if name.endswith("/record"):
                edit_record(log, strip, name)
        log.attrs["campaign"] = json.loads(log["record"][0])["provenance"]["campaign_text"]

    return edited(source, change, "older.h5")
