"""Generates queries over small tables of integers that have the same result in Hive and in DuckDB."""

from dataclasses import dataclass, replace
from itertools import count
from random import Random

TABLE_ROW_COUNTS = {"t0": 9, "t1": 7, "t2": 5, "t3": 0}
COLUMN_NAMES = ("a", "b", "c")
COMPARISONS = ("=", "=", "=", "<", "<=", "<=", ">", ">=", ">=", "<>", "<>")
JOINS = ("join", "join", "left join", "left join", "right join", "full join", "left semi join", "left anti join")
SET_OPERATORS = ("union all", "union", "intersect", "intersect all", "except", "except all")


@dataclass(frozen=True)
class Context:
    depth: int  # the remaining levels of nested queries
    tables: tuple[str, ...]
    columns: tuple[str, ...] = ()
    outer_columns: tuple[str, ...] = ()

    def enter_subquery(self) -> Context:
        return Context(self.depth - 1, self.tables, outer_columns=self.columns + self.outer_columns)


class QueryGenerator:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.alias_numbers = count()

    def has_chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def make_tables(self) -> list[str]:
        statements = []
        for table, row_count in TABLE_ROW_COUNTS.items():
            statements.append(f"create table {table} (a int, b int, c bigint)")
            cells = ["null", "0", "1", "1", "2", "2", "3", "4"]
            rows = [f"({', '.join(self.random.choices(cells, k=len(COLUMN_NAMES)))})" for _ in range(row_count)]
            if rows:
                statements.append(f"insert into {table} values {', '.join(rows)}")
        return statements

    def make_statement(self) -> str:
        context = Context(self.random.choice([1, 2, 2, 3]), ("t0", "t1", "t2") * 8 + ("t3",))
        if not self.has_chance(0.2):
            return self.make_query(context, 3)
        definition = self.make_query(replace(context, depth=1), 3)
        return f"with w as ({definition}) {self.make_query(replace(context, tables=(*context.tables, *'w' * 16)), 3)}"

    def make_query(self, context: Context, column_count: int) -> str:
        if context.depth > 0 and self.has_chance(0.15):
            left, right = (self.make_query(replace(context, depth=context.depth - 1), column_count) for _ in range(2))
            return f"({left}) {self.random.choice(SET_OPERATORS)} ({right})"
        source, context = self.make_source(context)
        if self.has_chance(0.3):
            items, source = self.make_aggregation(context, source, column_count)
        else:
            items = [self.make_value(context) for _ in range(column_count)]
        select_list = ", ".join(f"{item} as {name}" for item, name in zip(items, COLUMN_NAMES, strict=False))
        query = f"select {'distinct ' * self.has_chance(0.15)}{select_list} {source}"
        if self.has_chance(0.12):
            keys = ", ".join(f"{index + 1}{self.make_direction()}" for index in range(column_count))
            query += f" order by {keys} limit {self.random.randint(1, 3)}{' offset 1' * self.has_chance(0.3)}"
        return query

    def make_direction(self) -> str:
        return self.random.choice(["", "", " desc", " nulls last", " desc nulls first"])

    def make_source(self, context: Context) -> tuple[str, Context]:
        """Returns the FROM and WHERE clauses, and the context of the other clauses."""
        source, columns = self.make_table(context)
        for _ in range(self.random.choice([0, 0, 0, 1, 1, 2])):
            table, right_columns = self.make_table(context)
            join = self.random.choice(JOINS)
            condition = f"{self.random.choice(columns)} {self.random.choice(COMPARISONS)} "
            condition += self.random.choice(right_columns)
            if self.has_chance(0.4):
                join_context = Context(context.depth * self.has_chance(0.3), context.tables, columns + right_columns)
                condition += f" {self.random.choice(['and', 'and', 'or'])} {self.make_condition(join_context)}"
            source += f" {join} {table} on {condition}"
            if "semi" not in join and "anti" not in join:
                columns += right_columns
        context = replace(context, columns=columns)
        conditions = [self.make_condition(context) for _ in range(self.random.choice([0, 0, 1, 1, 2]))]
        if context.outer_columns and self.has_chance(0.6):
            outer_column = self.random.choice(context.outer_columns)
            conditions.append(f"{self.random.choice(columns)} {self.random.choice(COMPARISONS)} {outer_column}")
        return f"from {source}{' where ' * bool(conditions)}{' and '.join(conditions)}", context

    def make_table(self, context: Context) -> tuple[str, tuple[str, ...]]:
        alias = f"r{next(self.alias_numbers)}"
        table = self.random.choice(context.tables)
        if context.depth > 0 and self.has_chance(0.25):
            table = f"({self.make_query(replace(context, depth=context.depth - 1), 3)})"
        elif self.has_chance(0.08):
            window = f"{self.random.choice(['row_number', 'rank'])}() over (partition by a order by b desc)"
            bound = self.random.choice(["= 1", "<= 2", "< 3", "> 1"])
            table = f"(select * from (select a, b, {window} as c from {table}) ranked where c {bound})"
        return f"{table} {alias}", tuple(f"{alias}.{name}" for name in COLUMN_NAMES)

    def make_aggregation(self, context: Context, source: str, column_count: int) -> tuple[list[str], str]:
        keys = self.random.sample(context.columns, self.random.choice([0, 1, 1, 2]))
        values = [*keys, *(self.make_aggregate(context) for _ in range(2))]
        if keys and not context.outer_columns and self.has_chance(0.3):
            source += f" group by {self.random.choice(['rollup', 'cube'])}({', '.join(keys)})"
            values.append(f"grouping({', '.join(keys)})")
        elif keys:
            source += f" group by {', '.join(keys)}"
        items = [values[-1], *self.random.choices(values, k=column_count - 1)]
        if self.has_chance(0.3):
            source += f" having {values[-1]} {self.random.choice(COMPARISONS)} {self.random.randint(0, 3)}"
            if keys:
                source += f" or {self.make_condition(replace(context, columns=tuple(keys)))}"
        return items, source

    def make_aggregate(self, context: Context) -> str:
        column = self.random.choice(context.columns)
        calls = ["count(*)", "count({})", "count(distinct {})", "sum({})", "sum(distinct {})", "min({})", "max({} + 1)"]
        return self.random.choice(calls).format(column)

    def make_value(self, context: Context) -> str:
        column = self.random.choice(context.columns)
        choice = self.random.random()
        if choice < 0.7:
            return column
        if choice < 0.8:
            other = self.random.choice([*context.columns, *context.outer_columns, "1"])
            return self.random.choice([f"({column} + {other})", f"coalesce({column}, {other})"])
        if choice < 0.9 or context.depth == 0:
            condition = self.make_condition(context)
            return f"case ({condition}) when true then 1 when false then 0 end"
        source, inner = self.make_source(context.enter_subquery())
        if self.has_chance(0.3):
            return f"(select {self.random.choice(inner.columns)} {source} order by 1{self.make_direction()} limit 1)"
        return f"(select {self.make_aggregate(inner)} {source})"

    def make_condition(self, context: Context) -> str:
        choice = self.random.random()
        negation = "not " * self.has_chance(0.4)
        comparison = self.random.choice(COMPARISONS)
        if choice < 0.15:
            operator = self.random.choice(["and", "or"])
            return f"({negation}({self.make_condition(context)} {operator} {self.make_condition(context)}))"
        if choice < 0.25:
            return f"{self.random.choice(context.columns)} is {negation}null"
        if choice < 0.6 or context.depth == 0:
            right = str(self.random.randint(0, 3)) if self.has_chance(0.5) else self.make_value(context)
            return f"{self.random.choice(context.columns)} {comparison} {right}"
        column = self.random.choice(context.columns)
        quantified = f"{column} {comparison} {self.random.choice(['any', 'all'])}"
        predicate = self.random.choice([f"{negation}exists", f"{column} {negation}in", quantified])
        return f"{predicate} ({self.make_query(context.enter_subquery(), 1)})"
