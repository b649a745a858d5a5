import { CircleCheck } from 'lucide-react';
import { useEffect, useState } from 'react';

const shownMs = 4000;
const notices = new EventTarget();

export const toast = (text: string) => notices.dispatchEvent(new CustomEvent('notice', { detail: { text } }));

export function Toasts() {
  const [notice, setNotice] = useState<{ text: string }>();
  useEffect(() => {
    const show = (event: Event) => setNotice((event as CustomEvent<{ text: string }>).detail);
    notices.addEventListener('notice', show);
    return () => notices.removeEventListener('notice', show);
  }, []);
  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), shownMs);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <output className="pointer-events-none fixed inset-x-4 bottom-20 z-30 flex justify-center md:bottom-6 md:justify-end">
      {notice && (
        <span className="card flex max-w-md items-center gap-2 px-3.5 py-2.5 font-medium shadow-lg">
          <CircleCheck className="size-4 shrink-0 text-good" />
          {notice.text}
        </span>
      )}
    </output>
  );
}
