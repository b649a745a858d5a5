import { Link } from 'react-router';
import type { JobView } from '../../../proto/jobs.ts';
import { Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { JobBadge } from '../badges.tsx';

export function Jobs({ items, total, empty }: { items: JobView[]; total: number; empty: string }) {
  return (
    <Section title="Jobs">
      <Table
        label="Jobs"
        rows={items}
        total={total}
        pageKey="jobs"
        fold={6}
        empty={empty}
        columns={{
          Goal: ({ jobId, goal }) => (
            <Link to={`/jobs/${jobId}`} className="row-link line-clamp-2">
              {goal}
            </Link>
          ),
          Status: (job) => <JobBadge {...job} />,
          Started: ({ createdAt }) => <Time at={createdAt} />,
        }}
      />
    </Section>
  );
}
