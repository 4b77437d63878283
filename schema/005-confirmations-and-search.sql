-- The experiment whose best jobs it repeats on fresh seeds, and the fields by which those were grouped.
ALTER TABLE experiments ADD COLUMN confirms INTEGER;
ALTER TABLE experiments ADD COLUMN confirmed_by TEXT;

-- JSON: the grid that a job is from, or how it won its sweep. It outlasts the other jobs of that sweep.
ALTER TABLE specs ADD COLUMN tuning TEXT;

-- The name as it is sorted: with its case folded, and accents after their letters.
ALTER TABLE mdps ADD COLUMN sort_name TEXT;
ALTER TABLE experiments ADD COLUMN sort_name TEXT;
ALTER TABLE jobs ADD COLUMN sort_name TEXT;
UPDATE mdps SET sort_name = sorting_key(name) WHERE name IS NOT NULL;
UPDATE experiments SET sort_name = sorting_key(name) WHERE name IS NOT NULL;
UPDATE jobs SET sort_name = sorting_key(name) WHERE name IS NOT NULL;
DROP INDEX jobs_by_name;
CREATE INDEX jobs_by_sort_name ON jobs (sort_name, id, state, algorithm, owner, mdp);

-- search now ends with an MDP's generator, or an external job's method.
UPDATE mdps SET search = coalesce(search, '') || char(10) || json_extract(facts, '$.generator')
WHERE json_extract(facts, '$.generator') IS NOT NULL;
UPDATE jobs SET search = coalesce(search, '') || char(10)
                         || (SELECT casefold(json_extract(spec, '$.method')) FROM specs WHERE job = id)
WHERE algorithm = 'external';

-- All by which a job can be found, in far fewer bytes than its row.
CREATE INDEX jobs_to_search_widely ON jobs (id, search, owner, algorithm, experiment, mdp);

-- The jobs that a request made, whose ids follow each other.
ALTER TABLE requests ADD COLUMN first_job INTEGER;
ALTER TABLE requests ADD COLUMN jobs INTEGER;
