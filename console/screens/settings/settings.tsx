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
  '-mb-px border-b-2 border-[#0000] py-2 font-medium text-muted hover:text-ink aria-[current]:border-good aria-[current]:text-ink';

export default function Settings() {
  const { person, temporal } = useSession();
  return (
    <Page title="Settings">
      <nav aria-label="Settings" className="-mt-5 flex flex-wrap gap-x-5 border-b">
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
