/* Printing rows in aligned columns. */
#include "common.h"
#include "sagent/base/text.h"

enum { WIDEST_PADDED = 60 };

void table_add(Table *table, const char *const *cells)
{
    StrVec row = {0};
    EACH_STRING (cell, cells)
        vec_push(&row, text_escape(*cell));
    while (row.len > 1 && !*row.items[row.len - 1])
        row.len--;
    PUSH(table, row);
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_row(const StrVec *row, const size_t *widths, size_t bold_cells)
{
    for (size_t i = 0; i < row->len; i++) {
        const size_t width = width_of(row->items[i]);
        const size_t padding = i + 1 == row->len ? 0 : 2 + (widths[i] > width ? widths[i] - width : 0);
        printf("%s%*s", i < bold_cells ? styled(stdout, STYLE_BOLD, row->items[i]) : row->items[i],
               (int)padding, "");
    }
    putchar('\n');
}

void table_print(const Table *table, TableStyle style)
{
    size_t columns = 0;
    EACH (row, table)
        columns = row->len > columns ? row->len : columns;
    /* A row's last cell, or a very long one, does not push the other rows apart. */
    size_t *widths = pool_alloc(columns * sizeof *widths);
    EACH (row, table)
        for (size_t i = 0; i + 1 < row->len; i++)
            if (width_of(row->items[i]) > widths[i] && width_of(row->items[i]) <= WIDEST_PADDED)
                widths[i] = width_of(row->items[i]);
    EACH (row, table)
        print_row(row, widths, style == TABLE_LABELLED ? 1 : row == table->items ? row->len : 0);
}
