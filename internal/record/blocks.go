package record

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The limits on one text. Each bounds work, and lies far above what people write.
const (
	// maxBytes is GitHub's own limit: 65,536 characters of four bytes.
	maxBytes = 262_144
	maxLines = 20_000
	maxDepth = 16
	// maxSteps counts each line once for each list, item and quotation that holds it.
	maxSteps = 50_000
	maxActs  = 100
)

var tooManyLines = fmt.Sprintf("more than %d lines", maxLines)

// parseBlocks builds goldmark's tree of blocks, or names the limit that the text
// passed. Inline parsing, where goldmark is quadratic, is left to inline.go.
func parseBlocks(source string) (root ast.Node, limit string) {
	switch {
	case len(source) > maxBytes:
		return nil, fmt.Sprintf("more than %d bytes", maxBytes)
	case strings.Count(source, "\n") > maxLines:
		return nil, tooManyLines
	}
	work := &budget{}
	root = parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(container{parser.NewListParser(), work}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(container{parser.NewBlockquoteParser(), work}, 800),
		util.Prioritized(hiddenHTML{parser.NewHTMLBlockParser()}, 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	)).Parse(text.NewReader([]byte(source)))
	return root, work.limit
}

// budget is what one parse has spent on containers.
type budget struct {
	steps int
	limit string
}

func (b *budget) spend() bool {
	if b.steps += 2; b.steps > maxSteps && b.limit == "" {
		b.limit = "too many lines in lists and quotations"
	}
	return b.limit == ""
}

// container keeps a parser of lists or quotations within a budget, since goldmark cannot be cancelled.
type container struct {
	parser.BlockParser
	work *budget
}

func (c container) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		switch node.Kind() {
		case ast.KindBlockquote:
			// Nothing in a quotation counts, so what it nests need not be known.
			return nil, parser.NoChildren
		case ast.KindList:
			depth++
		}
	}
	if c.work.limit != "" {
		return nil, parser.NoChildren
	}
	node, state := c.BlockParser.Open(parent, reader, pc)
	if node != nil && c.work.spend() && depth >= maxDepth {
		c.work.limit = fmt.Sprintf("lists nested more than %d deep", maxDepth)
	}
	return node, state
}

func (c container) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if !c.work.spend() {
		return parser.Close
	}
	return c.BlockParser.Continue(node, reader, pc)
}

// hiddenHTML opens only the HTML blocks that hide or quote their text. Markdown
// right after <details> is then read as its author meant it.
type hiddenHTML struct{ parser.BlockParser }

func (h hiddenHTML) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = bytes.TrimLeft(line, " \t")
	if start := bytes.ToLower(line[:min(len(line), 5)]); !bytes.HasPrefix(start, []byte("<!--")) && string(start) != "<pre>" && string(start) != "<pre " {
		return nil, parser.NoChildren
	}
	return h.BlockParser.Open(parent, reader, pc)
}
