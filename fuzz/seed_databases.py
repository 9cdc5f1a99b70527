"""Write the first inputs of the fuzz target `database` into the folder that is named."""

import sqlite3
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"


def main() -> None:
    corpus = Path(sys.argv[1])
    with TemporaryDirectory() as folder:
        path = Path(folder, "a.db")
        database = sqlite3.connect(path)
        database.executescript("PRAGMA page_size = 512; PRAGMA journal_mode = WAL")
        database.executescript((FIXTURES / "opencode.sql").read_text())
        database.executescript("PRAGMA wal_checkpoint(TRUNCATE)")
        database.executescript(f"BEGIN; {(FIXTURES / 'opencode-session.sql').read_text()} COMMIT")
        (corpus / "with-wal").write_bytes(path.read_bytes() + Path(f"{path}-wal").read_bytes())

        # Enough rows give each tree inner pages.
        copies = [(f"prt_2_{number}",) for number in range(60)]
        copy = (
            "INSERT INTO part SELECT ?, message_id, time_updated, data FROM part WHERE id = 'prt_2'"
        )
        database.executemany(copy, copies)
        database.commit()
        database.close()
        (corpus / "alone").write_bytes(path.read_bytes())


if __name__ == "__main__":
    main()
