package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"heed/internal/api"
	"heed/internal/github"
	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/secret"
	"heed/internal/view"
)

// Record composes a record for a task, signed by the client's agent. A direction's Task and Date default to this task and today.
func (c *Client) Record(ref record.Ref, kind record.Kind, given map[record.Field]string) (string, error) {
	fields := map[record.Field]string{}
	maps.Copy(fields, given)
	fields[record.FieldFrom] = cmp.Or(fields[record.FieldFrom], c.Agent)
	if kind == record.Direction {
		fields[record.FieldTask] = cmp.Or(fields[record.FieldTask], fmt.Sprintf("#%d", ref.Number))
		fields[record.FieldDate] = cmp.Or(fields[record.FieldDate], time.Now().Format(time.DateOnly))
	}
	body, err := record.Compose(kind, fields)
	if err != nil {
		return "", err
	}
	read := record.Parse(body)
	if kind == record.Evidence && slices.ContainsFunc(read.Records, record.Record.Unproven) {
		return "", errors.New("the evidence holds nothing that can be checked; add a link, a commit, a pull request or the command that you ran")
	}
	return body, cmp.Or(c.maySign(read.From), fit(body))
}

// maySign keeps an agent from taking a refusal's word about the founder's override as advice to itself.
func (c *Client) maySign(name string) error {
	founder, self := string(protocol.Founder), agentName(c.opts.Getenv(EnvAgent))
	if name == founder && self != "" && self != founder {
		return fmt.Errorf("%s says that you are %s, and only the founder signs as founder; ask her to post this herself", EnvAgent, self)
	}
	return nil
}

// Command composes a /heed command, signed by the client's agent.
func (c *Client) Command(verb, args string) (string, error) {
	i := slices.IndexFunc(protocol.CommandSpecs, func(spec protocol.CommandSpec) bool { return spec.Verb == verb })
	if i < 0 {
		return "", fmt.Errorf("%q is not a command; see `heed post --help`", verb)
	}
	// On one line, the arguments cannot become another command or a record.
	spec, words := protocol.CommandSpecs[i], strings.Fields(args)
	for n, wanted := range strings.Fields(spec.Args) {
		if n >= len(words) && !strings.HasPrefix(wanted, "[") {
			return "", fmt.Errorf("%s needs %s", verb, spec.Args)
		}
	}
	if spec.Args == "" && len(words) > 0 {
		return "", fmt.Errorf("%s takes nothing but the task; leave out %q", verb, words[0])
	}
	if strings.HasPrefix(spec.Args, "STATE") {
		_, one := protocol.ParseState(words[0])
		if _, two := protocol.ParseState(strings.Join(words[:min(2, len(words))], " ")); !one && !two {
			return "", fmt.Errorf("%q is not a state; use one of %s", words[0], strings.Trim(fmt.Sprint(protocol.States()), "[]"))
		}
	}
	body := strings.Join(append([]string{"/heed", verb}, words...), " ") + "\n"
	if c.Agent != "" {
		body = "From: " + c.Agent + "\n\n" + body
	}
	if read := record.Parse(body); len(read.Commands) != 1 || len(read.Records) > 0 {
		return "", fmt.Errorf("Heed would not read that as /heed %s; use fewer, plainer words", verb) //nolint:staticcheck // Heed is a name
	}
	return body, cmp.Or(c.maySign(c.Agent), fit(body))
}

// fit refuses a text that must not, or cannot, be posted.
func fit(text string) error {
	const longest = 65536
	if utf8.RuneCountInString(text) > longest {
		return fmt.Errorf("the text is over GitHub's limit of %d characters; shorten it, and link to the rest", longest)
	}
	if _, kinds := secret.Redact(text); len(kinds) > 0 {
		return fmt.Errorf("the text holds a secret (%s); take it out", strings.Join(kinds, ", "))
	}
	return nil
}

// Posted is something that was written to GitHub, and what Heed made of it.
type Posted struct {
	URL string `json:"url"`
	// Ruling is nil if neither the server nor the thread could say.
	Ruling *view.Ruling `json:"ruling,omitempty"`
	// Warning says that the comment did not count as its signer's.
	Warning string `json:"warning,omitempty"`
}

// Post posts a composed comment, and waits a few seconds for Heed's ruling. Whatever
// is read afterwards takes the comment into account. After an error nothing was posted, unless it says so.
func (c *Client) Post(ctx context.Context, ref record.Ref, body string) (Posted, error) {
	var post protocol.Post
	err := c.write(ctx, ref, func(gitHub *github.Client, repo protocol.Repo) (err error) {
		post, err = gitHub.Comment(ctx, repo, ref.Number, body)
		return err
	})
	if err != nil {
		return Posted{}, err
	}
	posted := Posted{URL: fmt.Sprintf("%s#issuecomment-%d", c.url(ref), post.ID), Ruling: c.ruling(ctx, ref, post.ID)}
	if posted.Ruling != nil {
		posted.Warning = unknownSigner(record.Parse(body).From, posted.Ruling.By)
	}
	return posted, nil
}

// unknownSigner warns of a signature that Heed passed over, where that changes who spoke: on a shared login or a founder's.
func unknownSigner(from string, by protocol.Actor) string {
	known := from == "" || from == by.Name || from == string(by.Role) || strings.EqualFold(from, by.Login)
	if known || by.Name == "" && by.Role != protocol.Founder {
		return ""
	}
	return fmt.Sprintf("%s is not an agent of %s, so this counted as %s (%s). Check the name against `agents:` in .github/heed.yml on the default branch.", from, by.Login, by.Called(), by.Role)
}

// Edit replaces a task's description.
func (c *Client) Edit(ctx context.Context, ref record.Ref, body string) (Posted, error) {
	if strings.TrimSpace(body) == "" {
		return Posted{}, errors.New("the new description is empty; give the whole text")
	}
	err := fit(body)
	if err == nil {
		err = c.write(ctx, ref, func(gitHub *github.Client, repo protocol.Repo) error {
			return gitHub.EditIssue(ctx, repo, ref.Number, body)
		})
	}
	if err != nil {
		return Posted{}, err
	}
	return Posted{URL: c.url(ref), Ruling: c.ruling(ctx, ref, 0)}, nil
}

func (c *Client) url(ref record.Ref) string {
	return fmt.Sprintf("%s/%s/issues/%d", c.site.Web, ref.Repo, ref.Number)
}

func (c *Client) write(ctx context.Context, ref record.Ref, do func(*github.Client, protocol.Repo) error) error {
	gitHub, err := c.gitHub(ctx)
	if err != nil {
		return err
	}
	// A server that is away does not stop a report. One that knows that it would count for nothing does.
	err = c.ask(ctx, briefly, http.MethodGet, "/repos/"+ref.Repo+"/tasks", url.Values{"after": {"2147483647"}}, &view.Tasks{})
	if failure, ok := errors.AsType[*api.Error](err); ok {
		return failure
	}
	owner, name, _ := strings.Cut(ref.Repo, "/")
	switch err := do(gitHub, protocol.Repo{Owner: owner, Name: name}); {
	case outOfSight(err) && ref.Number > 0:
		return fmt.Errorf("this token cannot see an issue %s#%d; check the name, the number and the token's access", ref.Repo, ref.Number)
	case outOfSight(err):
		return fmt.Errorf("this token cannot see the issues of %s; check the name and the token's access", ref.Repo)
	case github.Doubtful(err):
		return fmt.Errorf("%w; it may have been written all the same, so look before you try again", err)
	default:
		return explain(err)
	}
}

func outOfSight(err error) bool {
	return errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone)
}

// ruling has the server read the thread now, or else reads it until it shows the comment.
func (c *Client) ruling(ctx context.Context, ref record.Ref, comment protocol.CommentID) *view.Ruling {
	const patience = 5 * time.Second
	var ruling view.Ruling
	query := waiting(patience, url.Values{"comment": {fmt.Sprint(comment)}})
	if c.ask(ctx, patience+briefly, http.MethodPost, taskPath(ref)+"/refresh", query, &ruling) == nil {
		return &ruling
	}
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	for pause := retry / 2; ; pause *= 2 {
		ruling, err := fromThread(ctx, c, ref, func(r overview.Reader, l overview.Loaded) (view.Ruling, error) {
			return r.Ruling(ctx, l, comment)
		})
		if err != nil {
			return nil
		}
		if ruling.Ruled || pause > patience/2 || sleep(ctx, pause) != nil {
			return &ruling
		}
	}
}

// Default says in words what [Client.Record] fills a field with when it is left out, if anything.
func Default(kind record.Kind, field record.Field) string {
	if kind != record.Direction {
		return ""
	}
	return map[record.Field]string{record.FieldTask: "this task", record.FieldDate: "today"}[field]
}
