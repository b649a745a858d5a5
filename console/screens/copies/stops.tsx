import { Link } from 'react-router';
import type { PendingConflict, PendingQuestion } from '../../../proto/stops.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { Nothing, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { count } from '../../ui/words.ts';

export function QuestionForm({ id, options }: PendingQuestion) {
  return (
    <Form intent="answer" action={`/conflicts/${id}`}>
      <Actions className="max-sm:grid max-sm:grid-cols-1">
        {options.map(({ id, label }) => (
          <Submit key={id} name="option" value={id} tone="plain">
            {label}
          </Submit>
        ))}
      </Actions>
    </Form>
  );
}

const questionsShown = 10;

/** What syncs have stopped on. */
export function Stops({ conflicts, questions }: { conflicts: PendingConflict[]; questions: PendingQuestion[] }) {
  return (
    <>
      {conflicts.length > 0 && (
        <Section title="Conflicts" lead="A sync goes on once all its files are resolved, by you or by an agent.">
          <Table
            label="Conflicts"
            rows={conflicts}
            fold={10}
            wrap={['Copy']}
            columns={{
              File: ({ path, subject }) => (
                <>
                  <code className="font-medium">{path}</code>
                  <p className="text-xs text-muted">{subject}</p>
                </>
              ),
              Copy: ({ copyId, copy }) => (
                <Link to={`/copies/${copyId}`} className="text-muted hover:underline">
                  {copy}
                </Link>
              ),
            }}
            actions={({ id }) => (
              <ButtonLink to={`/conflicts/${id}`} tone="primary" small>
                Resolve
              </ButtonLink>
            )}
          />
        </Section>
      )}
      {questions.length > 0 && (
        <Section title="Questions" lead="Decisions that Graft will not make for you.">
          {questions.slice(0, questionsShown).map((question) => (
            <article key={question.id} className="card grid grid-cols-1 gap-3 p-4 md:p-5">
              <div>
                <p className="text-xs text-muted">{question.copy}</p>
                <h3 className="my-1 font-semibold">
                  <Link to={`/conflicts/${question.id}`} className="hover:underline">
                    {question.subject}
                  </Link>
                </h3>
                <p>{question.question}</p>
              </div>
              <QuestionForm {...question} />
            </article>
          ))}
          {questions.length > questionsShown && (
            <Nothing>{count(questions.length - questionsShown, 'more question')} after these.</Nothing>
          )}
        </Section>
      )}
    </>
  );
}
