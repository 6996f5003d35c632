-- Every statement of the embedded store. A list parameter is a JSON array.

-- name: format_1
-- A new store goes through every format in turn. Change none that is released.
CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE version (graph INTEGER NOT NULL, labels INTEGER NOT NULL);
INSERT INTO version VALUES (random() / 2, random() / 2);
CREATE TABLE node (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE term (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, word TEXT NOT NULL);
CREATE TABLE path (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE document (number INTEGER PRIMARY KEY, title TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE labelling (number INTEGER PRIMARY KEY, labels TEXT NOT NULL, loaded TEXT NOT NULL);
CREATE TABLE prediction (number INTEGER PRIMARY KEY, explanation TEXT NOT NULL);
CREATE TABLE usage (
    term INTEGER, path INTEGER, documents INTEGER NOT NULL, PRIMARY KEY (term, path)
) WITHOUT ROWID;
CREATE TABLE cell (key INTEGER PRIMARY KEY, edges BLOB NOT NULL);
CREATE TABLE array (name TEXT, piece INTEGER, data BLOB NOT NULL, PRIMARY KEY (name, piece))

-- name: format_2
-- From here on, `record` may be deflated, and `loaded` may be an object with a label's origin.
ALTER TABLE version ADD COLUMN arrays INTEGER NOT NULL DEFAULT 0;
CREATE TABLE step (number INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE inverse (step INTEGER, piece INTEGER, data BLOB NOT NULL, PRIMARY KEY (step, piece));
DELETE FROM array WHERE name LIKE 'fit/%'

-- name: format
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
FROM pragma_application_id, pragma_user_version

-- name: version
SELECT * FROM version

-- name: advance_version
UPDATE version SET graph = graph + ?, labels = labels + ?, arrays = arrays + ?

-- name: settings
SELECT name, value FROM setting

-- name: put_setting
REPLACE INTO setting VALUES (?, ?)

-- name: count
SELECT count(*) FROM {kind}

-- name: last_number
SELECT coalesce(max(number), -1) FROM {kind}

-- name: numbers
SELECT name, number FROM json_each(?) AS asked CROSS JOIN {kind} ON name = asked.value

-- name: names
SELECT number, name FROM {kind} WHERE number IN (SELECT value FROM json_each(?))

-- name: all_names
SELECT number, name FROM {kind}

-- name: add_node
INSERT INTO node VALUES (?, ?)

-- name: add_path
INSERT INTO path VALUES (?, ?)

-- name: add_term
INSERT INTO term VALUES (?, ?, ?)

-- name: delete
DELETE FROM {kind} WHERE number IN (SELECT value FROM json_each(?))

-- name: document_numbers
SELECT json_group_array(number) FROM labelling WHERE number IN (SELECT value FROM json_each(?))

-- name: all_document_numbers
SELECT json_group_array(number) FROM labelling

-- name: documents
SELECT name, record FROM json_each(?) AS asked
CROSS JOIN node ON name = asked.value CROSS JOIN document USING (number)

-- name: all_documents
SELECT name, record FROM document JOIN node USING (number)

-- name: titles
SELECT name, title FROM json_each(?) AS asked
CROSS JOIN node ON name = asked.value CROSS JOIN document USING (number)

-- name: put_document
REPLACE INTO document VALUES (?, ?, ?)

-- name: labellings
SELECT name, labels, loaded FROM json_each(?) AS asked
CROSS JOIN node ON name = asked.value CROSS JOIN labelling USING (number)

-- name: all_labellings
SELECT name, labels, loaded FROM labelling JOIN node USING (number)

-- name: put_labelling
REPLACE INTO labelling VALUES (?, ?, ?)

-- name: documents_by_labels
SELECT labels, json_group_array(number) FROM labelling WHERE labels != '[]' GROUP BY labels

-- name: marked
SELECT json_extract(loaded, '$.mark') AS mark, json_group_array(number) FROM labelling
WHERE labels = '[]' AND loaded LIKE '{%' AND mark != '' GROUP BY mark

-- name: add_usage
INSERT INTO usage VALUES (?, ?, ?)
ON CONFLICT (term, path) DO UPDATE SET documents = documents + excluded.documents

-- name: drop_spent_usage
DELETE FROM usage WHERE term IN (SELECT value FROM json_each(?)) AND documents = 0

-- name: drop_unused_terms
DELETE FROM term WHERE number IN (SELECT value FROM json_each(?))
AND NOT EXISTS (SELECT 1 FROM usage WHERE usage.term = term.number)

-- name: vocabulary_sizes
SELECT path, count(*) FROM usage GROUP BY path

-- name: cells_between
SELECT edges FROM json_each(?1) AS asked
CROSS JOIN cell ON cell.key BETWEEN asked.value AND asked.value + ?2

-- name: put_cell
REPLACE INTO cell VALUES (?, ?)

-- name: delete_cells
DELETE FROM cell WHERE key IN (SELECT value FROM json_each(?))

-- name: predictions
SELECT name, explanation FROM json_each(?) AS asked
CROSS JOIN node ON name = asked.value CROSS JOIN prediction USING (number)

-- name: all_predictions
SELECT name, explanation FROM prediction JOIN node USING (number)

-- name: put_prediction
REPLACE INTO prediction SELECT number, ?2 FROM node JOIN labelling USING (number) WHERE name = ?1

-- name: delete_predictions
DELETE FROM prediction

-- name: array_names
SELECT DISTINCT name FROM array WHERE substr(name, 1, length(?1)) = ?1 ORDER BY name

-- name: array
SELECT data FROM array WHERE name = ? ORDER BY piece

-- name: put_array
INSERT INTO array VALUES (?, ?, ?)

-- name: delete_array
DELETE FROM array WHERE name = ?

-- name: steps
SELECT entry FROM step ORDER BY number DESC LIMIT ?

-- name: put_step
INSERT INTO step VALUES (?, ?)

-- name: inverse
SELECT data FROM inverse WHERE step = ? ORDER BY piece

-- name: put_inverse
INSERT INTO inverse VALUES (?, ?, ?)

-- name: delete_inverses
DELETE FROM inverse WHERE step IN (SELECT value FROM json_each(?))
