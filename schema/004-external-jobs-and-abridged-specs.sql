-- Of a job whose method runs elsewhere, else NULL: how many points it has, and the Unix time of its last sign of life.
ALTER TABLE jobs ADD COLUMN points INTEGER;
ALTER TABLE jobs ADD COLUMN heard REAL;

-- Of such a job: 8 bytes for each point's policy, by which a point that is sent again is recognised.
ALTER TABLE trace_chunks ADD COLUMN digests BLOB;

-- JSON: the spec with stand-ins for its long members; NULL if it has none. src/store/abridged.h describes it.
ALTER TABLE specs ADD COLUMN abridged TEXT;
UPDATE specs SET abridged = abridge(spec) WHERE length(CAST(spec AS BLOB)) > 4096;
