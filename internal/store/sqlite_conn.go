package store

import (
	"context"
	"database/sql/driver"
	"strings"

	"modernc.org/sqlite"
)

// maxStatements bounds a connection's cache. Further texts are parsed at each use.
const maxStatements = 512

// cachingConnector opens a DSN with connections that keep their prepared
// statements, as pgx's do. Parsing costs more than running most queries, and a
// cache at this level serves River's queries too.
type cachingConnector string

func (cachingConnector) Driver() driver.Driver { return &sqlite.Driver{} }

func (dsn cachingConnector) Connect(context.Context) (driver.Conn, error) {
	conn, err := dsn.Driver().Open(string(dsn))
	if err != nil {
		return nil, err
	}
	return &cachingConn{sqliteConn: conn.(sqliteConn), statements: map[string]*statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

// cachingConn hides cancellation from running statements: SQLite answers an
// interrupt by rolling back the transaction, which other callers may share.
type cachingConn struct {
	sqliteConn
	statements map[string]*statement
}

type statement struct {
	driver.Stmt
	reading bool // its rows are still open
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	stmt, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return stmt.Stmt.(driver.StmtExecContext).ExecContext(context.WithoutCancel(ctx), args)
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	stmt, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	rows, err := stmt.Stmt.(driver.StmtQueryContext).QueryContext(context.WithoutCancel(ctx), args)
	if err != nil {
		return nil, err
	}
	stmt.reading = true
	return statementRows{Rows: rows, stmt: stmt}, nil
}

// opaqueLimit keeps SQLite from planning with a bound LIMIT, for which it would parse the statement at each use.
var opaqueLimit = strings.NewReplacer("LIMIT $", "LIMIT +$", "LIMIT ?", "LIMIT +?")

// statement returns the prepared form of query, or driver.ErrSkip to have
// database/sql prepare one for this use alone.
func (c *cachingConn) statement(query string) (*statement, error) {
	stmt, cached := c.statements[query]
	if cached && !stmt.reading {
		return stmt, nil
	}
	if cached || len(c.statements) >= maxStatements {
		return nil, driver.ErrSkip
	}
	prepared, err := c.Prepare(opaqueLimit.Replace(query))
	if err != nil {
		return nil, err
	}
	stmt = &statement{Stmt: prepared}
	c.statements[query] = stmt
	return stmt, nil
}

func (c *cachingConn) Close() error {
	for _, stmt := range c.statements {
		_ = stmt.Close() // can only repeat the error of the statement's last use
	}
	return c.sqliteConn.Close()
}

type statementRows struct {
	driver.Rows
	stmt *statement
}

func (r statementRows) Close() error {
	r.stmt.reading = false
	return r.Rows.Close()
}
