import { ChevronLeft, type LucideIcon } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { Link } from 'react-router';

interface PageProps {
  title: string;
  badge?: ReactNode;
  lead?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  children: ReactNode;
}

export const Title = ({ children }: { children: string }) => <title>{`${children} · Graft`}</title>;

export const Back = ({ to, label }: { to: string; label: string }) => (
  <Link to={to} className="mb-2 -ml-1 flex min-h-6 w-fit items-center gap-0.5 rounded text-muted hover:text-ink">
    <ChevronLeft className="size-4 shrink-0" />
    {label}
  </Link>
);

export function Page({ title, badge, lead, back, actions, children }: PageProps) {
  return (
    <div className="mx-auto grid max-w-5xl grid-cols-1 gap-8 has-[[data-wide]]:max-w-none">
      <Title>{title}</Title>
      <header>
        {back && <Back {...back} />}
        <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-4">
          <div className="min-w-0 flex-1 basis-80">
            <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
              <h1 className="text-xl/8 font-semibold tracking-tight">{title}</h1>
              {badge}
            </div>
            {lead && <p className="mt-0.5 text-muted">{lead}</p>}
          </div>
          {actions && <div className="flex flex-wrap items-start gap-2">{actions}</div>}
        </div>
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, lead, actions, children }: SectionProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="grid min-w-0 grid-cols-1 content-start gap-3">
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          <h2 id={id} className="text-[15px]/6 font-semibold">
            {title}
          </h2>
          {lead && <p className="text-muted">{lead}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-start gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export const Card = ({ children }: { children: ReactNode }) => (
  <div className="card grid grid-cols-1 gap-4 p-4 md:p-5">{children}</div>
);

/** The last section of a page: the one thing there that cannot be undone. */
export const Ending = (props: SectionProps) => (
  <div className="card border-bad/30 p-4 md:p-5">
    <Section {...props} />
  </div>
);

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

/** A whole screen with nothing on it yet, which teaches the first step. */
export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="card grid justify-items-center px-6 py-12 text-center">
      <span className="mb-4 rounded-xl border bg-sunken p-2.5 text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="text-[15px] font-semibold">{title}</h2>
      <p className="mt-1 max-w-md text-balance text-muted">{children}</p>
      {action && <div className="mt-5">{action}</div>}
    </div>
  );
}

export const Nothing = ({ children }: { children: ReactNode }) => (
  <p className="rounded-lg border border-dashed border-edge px-4 py-5 text-center text-muted">{children}</p>
);

/** Labels with their values. One without a value is left out. */
export function Facts({ of }: { of: [label: string, value: ReactNode][] }) {
  return (
    <dl className="grid grid-cols-1 gap-x-6 sm:grid-cols-[minmax(7rem,max-content)_minmax(0,1fr)] sm:gap-y-2">
      {of
        .filter(([, value]) => value)
        .map(([label, value], at) => (
          <div key={at} className="max-sm:not-first:mt-2.5 sm:contents">
            <dt className="text-muted max-sm:text-xs">{label}</dt>
            <dd className="whitespace-pre-line">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export const Outside = ({ href, children }: { href: string; children?: ReactNode }) => (
  <a href={/^(https?:\/)?\//i.test(href) ? href : undefined} target="_blank" rel="noreferrer" className="link">
    {children ?? href}
  </a>
);
