import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useSearchParams } from 'react-router';
import { limits } from '../../proto/limits.ts';
import { ButtonLink } from './button.tsx';
import { number } from './words.ts';

export function Pages({ label, total, pageKey = 'page' }: { label: string; total: number; pageKey?: string }) {
  const [query] = useSearchParams();
  const { pageSize } = limits.request;
  const page = Number(query.get(pageKey)) || 1;
  const last = Math.ceil(total / pageSize);
  if (last <= 1 && page === 1) return null;
  const step = (to: number, text: string, icon: typeof ChevronLeft) => (
    <ButtonLink
      small
      icon={icon}
      preventScrollReset={pageKey !== 'page'}
      to={`?${new URLSearchParams({ ...Object.fromEntries(query), [pageKey]: String(to) })}`}
      className={to > page ? 'flex-row-reverse' : ''}
    >
      {text}
    </ButtonLink>
  );
  return (
    <nav aria-label={`Pages of ${label}`} className="flex items-center gap-2">
      <p className="mr-auto text-xs text-muted tabular-nums">
        Page {number(page)} of {number(last)} · {number(total)} in all
      </p>
      {page > 1 && step(Math.max(1, Math.min(page - 1, last)), 'Previous', ChevronLeft)}
      {page < last && step(page + 1, 'Next', ChevronRight)}
    </nav>
  );
}

/** One page of a list that Graft returns whole. */
export function pageIn<Row>(rows: Row[], page: string | undefined) {
  const start = ((Number(page) || 1) - 1) * limits.request.pageSize;
  return { items: rows.slice(start, start + limits.request.pageSize), total: rows.length };
}
