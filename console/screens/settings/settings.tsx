import { useEffect, useRef } from 'react';
import { NavLink, Outlet } from 'react-router';
import { Page } from '../../ui/page.tsx';
import { useSession } from '../session.ts';

const own = {
  Tokens: '',
  Account: '/account',
  Model: '/model',
  'Git hosts': '/git-hosts',
  GitHub: '/github',
  Webhook: '/webhook',
  Usage: '/usage',
};
const admins = { Persons: '/persons', Network: '/network' };

const tab =
  'shrink-0 -outline-offset-2 border-b-2 border-[#0000] py-2 font-medium text-muted hover:text-ink aria-[current]:border-good aria-[current]:text-ink';

export default function Settings() {
  const { person, temporal } = useSession();
  // On a phone the tabs scroll sideways, and the open one may start out of sight.
  const tabs = useRef<HTMLElement>(null);
  useEffect(() => {
    tabs.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, []);
  return (
    <Page title="Settings">
      <nav
        ref={tabs}
        aria-label="Settings"
        className="-mt-5 flex gap-x-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)] [scrollbar-width:thin] max-md:-mx-4 max-md:px-4"
      >
        {Object.entries(person.admin ? { ...own, ...admins } : own).map(([label, path]) => (
          <NavLink key={label} to={`/settings${path}`} end className={tab}>
            {label}
          </NavLink>
        ))}
        {temporal && (
          <a href={temporal} target="_blank" rel="noreferrer" className={`${tab} md:ml-auto`}>
            Temporal <span aria-hidden>↗</span>
          </a>
        )}
      </nav>
      <Outlet />
    </Page>
  );
}
