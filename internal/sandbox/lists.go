package sandbox

import "slices"

func find[T any](list []T, match func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i], true
	}
	return found, false
}

// filter returns a new list, so that versions in a history never share edits.
func filter[T any](list []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func without[T comparable](list []T, item T) []T {
	return filter(list, func(other T) bool { return other != item })
}

// each never returns nil, which JSON would show as null.
func each[T, U any](list []T, convert func(T) U) []U {
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
