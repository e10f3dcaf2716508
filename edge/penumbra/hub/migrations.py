"""The steps that bring the hub's database from nothing, or from any release, to today's form."""

import sqlite3

_STEPS = (
    """
    CREATE TABLE IF NOT EXISTS incidents (
        node TEXT, id TEXT, opened_at REAL NOT NULL, closed_at REAL, document TEXT NOT NULL,
        PRIMARY KEY (node, id));
    CREATE INDEX IF NOT EXISTS incidents_by_time ON incidents (opened_at);
    CREATE TABLE IF NOT EXISTS thumbnails (
        node TEXT, incident TEXT, png BLOB NOT NULL, PRIMARY KEY (node, incident));
    CREATE TABLE IF NOT EXISTS spans (
        node TEXT, start INTEGER, length INTEGER NOT NULL, sight TEXT NOT NULL, place TEXT,
        PRIMARY KEY (node, start)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS accounts (
        key TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, rooms TEXT NOT NULL,
        password TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS records (
        kind TEXT, key TEXT, document TEXT NOT NULL, PRIMARY KEY (kind, key))
    """,
    # Version 2 has stays and the log of protection, and each record has its resident, whom
    # `residents.adopt` fills in. A button may answer several incidents. An unsent message says
    # what it is about, which the key "NODE/INCIDENT [MORE]" used to say.
    """
    CREATE TABLE protection (
        node TEXT NOT NULL, at REAL NOT NULL, document TEXT NOT NULL, resident TEXT);
    CREATE INDEX protection_by_node ON protection (node, at);
    ALTER TABLE incidents ADD COLUMN resident TEXT;
    ALTER TABLE spans ADD COLUMN resident TEXT;
    CREATE TABLE stays (
        node TEXT NOT NULL, resident TEXT, name TEXT NOT NULL, since REAL, until REAL);
    CREATE INDEX stays_by_node ON stays (node);
    INSERT INTO stays SELECT node, NULL, '', NULL, NULL
        FROM (SELECT node FROM spans UNION SELECT node FROM incidents);
    UPDATE records
        SET document = json_set(
            document, '$.subjects', json_array(json_extract(document, '$.subject')))
        WHERE kind = 'buttons' AND json_valid(document);
    UPDATE records
        SET document = json_set(
            document,
            '$.kind', CASE
                WHEN key LIKE 'test %' THEN 'test'
                WHEN key LIKE '% picture' THEN 'picture'
                ELSE 'room' END,
            '$.about', json_array(substr(key, 1, instr(key || ' ', ' ') - 1)))
        WHERE kind LIKE 'outbox/%' AND json_valid(document)
            AND json_extract(document, '$.node') IS NOT NULL
    """,
    # The diary has what the weekly note needs.
    """
    ALTER TABLE spans ADD COLUMN left_out TEXT;
    ALTER TABLE spans ADD COLUMN walks INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE spans ADD COLUMN summed_pace REAL NOT NULL DEFAULT 0
    """,
)
VERSION = len(_STEPS)


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Take all the steps that are left, or none."""
    if version_of(connection) >= VERSION:
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for step in _STEPS[version_of(connection) :]:  # another process may have come first
            for statement in step.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {VERSION}")
