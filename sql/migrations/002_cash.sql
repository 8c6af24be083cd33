-- `sharpe` and `alpha` need to know what cash earns. Plans that did not say took it to earn nothing.
-- These are their studies, whose reports say so.
CREATE TABLE assumed_cash AS
SELECT DISTINCT study FROM plans WHERE (plan ->> 'measure') <> 'excess';

UPDATE plan SET settings = json_merge_patch(settings, '{"cash": "zero"}') WHERE (settings ->> 'measure') <> 'excess';
UPDATE promotion SET plan = json_merge_patch(plan, '{"cash": "zero"}') WHERE (plan ->> 'measure') <> 'excess';
