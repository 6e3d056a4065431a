package sandbox

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
)

//go:embed schema.graphql
var schemaText string

var schema = sync.OnceValue(func() *ast.Schema { return gqlparser.MustLoadSchema(&ast.Source{Input: schemaText}) })

// A node is a GraphQL object. Each field is a scalar, a node, a list, a problem
// or a resolver of one of those.
type node map[string]any

type resolver func(args map[string]any) any

// A problem leaves null in its field's place, and an entry under "errors".
type problem struct{ kind, message string }

type execution struct {
	variables map[string]any
	errors    []obj
}

// graphQL answers 200 even to a bad query, as GitHub does.
func (c *call) graphQL() reply {
	if c.auth.token == "" {
		return unauthenticated
	}
	var form struct {
		Query, OperationName string
		Variables            map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.UseNumber()
	if decoder.Decode(&form) != nil {
		return unreadable
	}
	query, errs := gqlparser.LoadQueryWithRules(schema(), form.Query, nil)
	if errs != nil {
		return ok(obj{"errors": errs})
	}
	operation := query.Operations.ForName(form.OperationName)
	if operation == nil {
		return ok(obj{"errors": gqlerror.List{gqlerror.Errorf("An operation name is required")}})
	}
	variables, err := validator.VariableValues(schema(), operation, form.Variables)
	if err != nil {
		return ok(obj{"errors": gqlerror.List{gqlerror.WrapIfUnwrapped(err)}})
	}
	c.moment = c.g.lagging()
	run := execution{variables: variables}
	// An installation is a User here, with "[bot]" on its login.
	viewer := resolver(func(map[string]any) any { return node{"__typename": "User", "login": c.auth.actor().login} })
	answer := obj{"data": run.value(node{"__typename": "Query", "viewer": viewer, "repository": resolver(c.resolveRepo)}, operation.SelectionSet, nil)}
	if run.errors != nil {
		answer["errors"] = run.errors
	}
	return ok(answer)
}

func (e *execution) value(v any, selected ast.SelectionSet, path []any) any {
	switch v := v.(type) {
	case problem:
		e.errors = append(e.errors, obj{"type": v.kind, "message": v.message, "path": slices.Clone(path)})
		return nil
	case node:
		out := obj{}
		e.fill(out, v, selected, path)
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = e.value(item, selected, append(path, i))
		}
		return out
	}
	return v
}

func (e *execution) fill(out obj, n node, selected ast.SelectionSet, path []any) {
	fragment := func(on string, inner ast.SelectionSet) {
		if on == "" || slices.ContainsFunc(schema().PossibleTypes[on], func(d *ast.Definition) bool { return d.Name == n["__typename"] }) {
			e.fill(out, n, inner, path)
		}
	}
	for _, selection := range selected {
		switch s := selection.(type) {
		case *ast.InlineFragment:
			fragment(s.TypeCondition, s.SelectionSet)
		case *ast.FragmentSpread:
			fragment(s.Definition.TypeCondition, s.Definition.SelectionSet)
		case *ast.Field:
			v := n[s.Name]
			if resolve, lazy := v.(resolver); lazy {
				v = resolve(s.ArgumentMap(e.variables))
			}
			out[s.Alias] = e.value(v, s.SelectionSet, append(path, s.Alias))
		}
	}
}

func integer(arg any) int {
	n, _ := strconv.Atoi(fmt.Sprint(arg))
	return n
}

// connection pages a list by first, last and after.
func connection[T any](kind string, list func() []T, convert func(T) any) resolver {
	return func(args map[string]any) any {
		all, first, last := list(), integer(args["first"]), integer(args["last"])
		switch {
		case first < 1 && last < 1:
			return problem{"MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value to properly paginate the connection."}
		case max(first, last) > 100:
			return problem{"EXCESSIVE_PAGINATION", "Requesting more than 100 records exceeds the limit."}
		}
		start := max(integer(args["after"]), 0)
		if last > 0 {
			start = max(start, len(all)-last)
		}
		shown := window(all, start, max(first, last))
		end := start + len(shown)
		return node{"__typename": kind + "Connection", "nodes": each(shown, convert), "totalCount": len(all), "pageInfo": node{"__typename": "PageInfo",
			"hasNextPage": end < len(all), "hasPreviousPage": start > 0, "endCursor": choose[any](len(shown) > 0, itoa(end), nil)}}
	}
}

func (c *call) resolveRepo(args map[string]any) any {
	name := fmt.Sprint(args["owner"], "/", args["name"])
	r := c.g.names[strings.ToLower(name)]
	if r == nil || !c.auth.sees(r) || args["followRenames"] == false && !strings.EqualFold(name, r.fullName()) {
		return problem{"NOT_FOUND", "Could not resolve to a Repository with the name '" + name + "'."}
	}
	return c.repoNode(r)
}

func (c *call) repoNode(r *Repo) node {
	thread := func(kind string) resolver {
		return func(args map[string]any) any {
			i := r.issue(integer(args["number"]))
			if i == nil || i.gone() || i.typeName() != kind {
				return problem{"NOT_FOUND", fmt.Sprintf("Could not resolve to a node of type %s with the number of %v.", kind, args["number"])}
			}
			return c.threadNode(i)
		}
	}
	return node{"__typename": "Repository", "id": nodeID("R", r.ID), "databaseId": r.ID, "name": r.name, "nameWithOwner": r.fullName(),
		"issue": thread("Issue"), "pullRequest": thread("PullRequest")}
}

func (i *Issue) typeName() string { return choose(i.pull == nil, "Issue", "PullRequest") }

func (c *call) threadNode(i *Issue) any {
	if !c.auth.may(i.repo, permission{i.permission(), "read"}) {
		return problem{"FORBIDDEN", "Resource not accessible by integration"}
	}
	s, exists := i.states.at(c.moment)
	if !exists {
		return problem{"NOT_FOUND", "Could not resolve to a node with the number of " + itoa(i.Number) + "."}
	}
	n := node{"__typename": i.typeName(), "id": i.nodeID(), "databaseId": i.ID, "number": i.Number, "title": s.title,
		"url": i.htmlURL(), "repository": c.repoNode(i.repo)}
	if p := i.pull; p != nil {
		n["databaseId"] = p.pullID
		n["closingIssuesReferences"] = connection("Issue", func() []*Issue { return p.closes(c.moment) }, c.threadNode)
		n["files"] = connection("PullRequestChangedFile", func() []fileChange {
			_, files := p.changes(c.moment)
			return files
		}, func(f fileChange) any { return node{"__typename": "PullRequestChangedFile", "path": f.path} })
		return n
	}
	n["userContentEdits"] = connection("UserContentEdit", func() []edit {
		edits := filter(i.edits, func(e edit) bool { return c.moment.sees(e.at) })
		slices.Reverse(edits)
		return choose(len(edits) > 1, edits, nil) // the original appears only with an edit
	}, edit.node)
	n["timelineItems"] = connection("IssueTimelineItems", func() []*event {
		return filter(i.timeline, func(e *event) bool { return e.kind == "closed" && e.exists(c.moment) })
	}, c.closedNode)
	return n
}

// node gives the whole text as the "diff", as GitHub does.
func (e edit) node() any {
	return node{"__typename": "UserContentEdit", "editor": e.by.node(), "editedAt": stamp(e.at), "deletedAt": nil, "diff": e.body}
}

// node drops the [bot] suffix, which GraphQL never shows.
func (a *account) node() node {
	return node{"__typename": choose(a.kind == bot, bot, person), "login": strings.TrimSuffix(a.login, "[bot]"), "databaseId": a.id}
}

func (c *call) closedNode(e *event) any {
	n := node{"__typename": "ClosedEvent", "actor": e.by.node(), "createdAt": stamp(e.at)}
	if e.closer.pull != nil {
		n["closer"] = resolver(func(map[string]any) any { return c.threadNode(e.closer.pull.Issue) })
	} else if e.closer.commit != nil {
		n["closer"] = node{"__typename": "Commit", "oid": e.closer.commit.sha}
	}
	return n
}
