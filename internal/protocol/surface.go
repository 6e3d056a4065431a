package protocol

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Surface is the paths that someone may change, as globs from the repository's
// root. A glob that ends in a folder's name takes in all below it.
type Surface []string

// Covers reports whether a file lies inside the surface.
func (s Surface) Covers(file string) bool {
	file = path.Clean(file)
	if file == ".." || strings.HasPrefix(file, "../") {
		return false
	}
	return slices.ContainsFunc(s, func(glob string) bool {
		// Web frameworks name folders "[id]", and their users do not mean a character class.
		return doublestar.MatchUnvalidated(widen(glob), file) || doublestar.MatchUnvalidated(brackets.Replace(widen(glob)), file)
	})
}

var brackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// Outside lists the files that the surface does not cover.
func (s Surface) Outside(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), s.Covers)
}

// Overlap finds a glob of other that may share a file with s. In doubt, two globs do.
func (s Surface) Overlap(other Surface) (string, bool) {
	var ours [][]string
	for _, glob := range s {
		ours = append(ours, outlines(glob, keptOutlines/len(s))...)
	}
	for _, glob := range other {
		for _, theirs := range outlines(glob, keptOutlines/len(other)) {
			if slices.ContainsFunc(ours, func(own []string) bool { return meet(own, theirs, "**", namesMeet) }) {
				return glob, true
			}
		}
	}
	return "", false
}

// widen spells out what people mean by "/api", "./api/" and "api".
func widen(glob string) string {
	folder := strings.HasSuffix(glob, "/")
	glob = strings.TrimPrefix(path.Clean("/"+glob), "/")
	name := path.Base(glob)
	switch {
	case glob == "":
		return "**"
	case name != "**" && (folder || !strings.ContainsAny(name, "*?") && !strings.Contains(name[1:], ".")):
		return glob + "/**"
	}
	return glob
}

// keptOutlines bounds the work that the braces of one surface can ask for.
const keptOutlines = 200

// outlines turns a glob into lists of path segments that hold only "*" and "?", and
// between them match all that it does. From the first segment that is hard to
// compare, or that would make more than most lists, they match
// everything. Case is dropped, as some file systems drop it.
func outlines(glob string, most int) [][]string {
	glob = strings.ToLower(widen(glob))
	globs := []string{giveUpAt(glob, `[\`)}
	if strings.ContainsAny(glob, `[\`) {
		globs[0] = giveUpAt(glob, `[\{`)
	}
	var done [][]string
	for ; len(globs) > 0; globs = globs[1:] {
		// The first closing brace ends an innermost group.
		head, tail, _ := strings.Cut(globs[0], "}")
		open := strings.LastIndex(head, "{")
		switch {
		case !strings.ContainsAny(globs[0], "{}"):
			done = append(done, strings.Split(globs[0], "/"))
		case open < 0 || len(done)+len(globs) > most:
			return [][]string{strings.Split(giveUpAt(glob, `[\{}`), "/")}
		default:
			for choice := range strings.SplitSeq(head[open+1:], ",") {
				globs = append(globs, head[:open]+choice+tail)
			}
		}
	}
	return done
}

func giveUpAt(glob, chars string) string {
	at := strings.IndexAny(glob, chars)
	if at < 0 {
		return glob
	}
	return glob[:strings.LastIndex(glob[:at], "/")+1] + "**"
}

func namesMeet(a, b string) bool {
	return meet([]rune(a), []rune(b), '*', func(x, y rune) bool { return x == y || x == '?' || y == '?' })
}

// meet reports whether one sequence can match both patterns, in which star stands for any run of elements.
func meet[T comparable](a, b []T, star T, agree func(T, T) bool) bool {
	// row[j] says that a[i:] and b[j:] meet. Until it is overwritten, it says so of a[i+1:].
	row := make([]bool, len(b)+2)
	for i := len(a); i >= 0; i-- {
		diagonal := false
		for j := len(b); j >= 0; j-- {
			below := row[j]
			switch {
			case i == len(a) && j == len(b):
				row[j] = true
			case i < len(a) && a[i] == star, j < len(b) && b[j] == star:
				row[j] = below || row[j+1]
			default:
				row[j] = diagonal && agree(a[i], b[j])
			}
			diagonal = below
		}
	}
	return row[0]
}

// A Dispatch names at most this many globs, of at most keptLine characters.
const keptGlobs = 50

// parseSurface reads a Dispatch's Surface field. "Read-only" gives an empty surface, and what is marked so is left out.
func parseSurface(text string) (Surface, []Obstacle) {
	var surface Surface
	var obstacles []Obstacle
	if said := strings.Join(words(text), " ") + " "; strings.HasPrefix(said, "read only ") && !strings.HasPrefix(text, "read-only/") {
		return nil, nil
	}
	for _, entry := range entriesOf(text) {
		if meansNothing(entry) || strings.Contains(fold(entry), "(readonly)") {
			continue
		}
		globs := slices.DeleteFunc(strings.Fields(entry), func(w string) bool { return w == "and" })
		// Several words are several globs only if each looks like a path. Otherwise they are prose.
		prose := len(globs) > 1 && slices.ContainsFunc(globs, func(glob string) bool { return !strings.ContainsAny(glob, "/*.") })
		if prose || slices.ContainsFunc(globs, malformed) {
			obstacles = append(obstacles, Obstacle{Kind: BadGlob, Owner: CoS, Detail: clip(entry, keptLine)})
			continue
		}
		for _, glob := range globs {
			// A full stop after the last glob ends the sentence.
			if surface = append(surface, glob); glob != "." {
				surface[len(surface)-1] = strings.TrimSuffix(glob, ".")
			}
		}
	}
	if len(surface) > keptGlobs {
		return nil, []Obstacle{{Kind: TooLarge, Owner: CoS, Detail: fmt.Sprintf("%d globs", keptGlobs)}}
	}
	return surface, obstacles
}

func malformed(glob string) bool {
	return len(glob) > keptLine || glob[0] == '!' || strings.Contains(glob, "://") || strings.HasSuffix(glob, "..") ||
		slices.Contains(strings.Split(glob, "/"), "..") || !doublestar.ValidatePattern(glob)
}
