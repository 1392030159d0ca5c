/*
 * Runs AVR programs on simavr, batched, as a second opinion on our core and its speed. simavr is
 * GPL, so this is a program of its own and is never linked with retroperft.
 *
 *     cc -O2 driver.c -lsimavr -o driver
 *     driver MCU JOBS RESULTS
 *
 * Numbers in both files are 32 bits wide unless said otherwise, low byte first. A data space has
 * as many bytes as the chip's, and of its I/O registers only SP and SREG count.
 *
 *     A job:    the length of the flash, the flash, the data space, the word address to start at
 *     A result: the data space, the word address reached, the cycles (64 bits)
 *
 * A job ends when its program has executed SLEEP.
 */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <simavr/sim_avr.h>
#include <simavr/sim_core.h>

enum { REGISTERS = 32, FLAGS = 8 };

static const avr_cycle_count_t MOST_CYCLES = 100000000000;

static void require(int holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "driver: %s\n", otherwise);
        exit(2);
    }
}

static void read_exactly(FILE *jobs, void *into, size_t length)
{
    require(fread(into, 1, length, jobs) == length, "a job is cut short");
}

/* Loads the next job into a chip that has just been reset. Gives 0 if there is none. */
static int load(avr_t *avr, FILE *jobs)
{
    static uint8_t data[1 << 16];
    uint32_t length, start;
    if (fread(&length, sizeof length, 1, jobs) != 1)
        return 0;
    require(length <= avr->flashend + 1, "a program is larger than the flash");
    read_exactly(jobs, avr->flash, length);
    read_exactly(jobs, data, avr->ramend + 1u);
    read_exactly(jobs, &start, sizeof start);

    memset(avr->data, 0, avr->ramend + 1u);
    memcpy(avr->data, data, REGISTERS);
    memcpy(avr->data + R_SPL, data + R_SPL, 2);
    memcpy(avr->data + avr->ioend + 1, data + avr->ioend + 1, avr->ramend - avr->ioend);
    for (int flag = 0; flag < FLAGS; flag++)
        avr->sreg[flag] = data[R_SREG] >> flag & 1;
    avr->pc = 2 * start;
    avr->cycle = 0;
    return 1;
}

/* No timers or interrupts are served, so one call runs as many instructions as it can. */
static void run(avr_t *avr)
{
    while (avr->state == cpu_Running && avr->cycle < MOST_CYCLES) {
        avr->run_cycle_count = MOST_CYCLES;
        avr->pc = avr_run_one(avr);
    }
    require(avr->state == cpu_Sleeping, "a program did not reach SLEEP");
}

static void report(avr_t *avr, FILE *results)
{
    uint32_t reached = avr->pc / 2;
    uint64_t cycles = avr->cycle;
    avr->data[R_SREG] = 0;
    for (int flag = 0; flag < FLAGS; flag++)
        avr->data[R_SREG] |= (avr->sreg[flag] != 0) << flag;
    fwrite(avr->data, 1, avr->ramend + 1u, results);
    fwrite(&reached, sizeof reached, 1, results);
    fwrite(&cycles, sizeof cycles, 1, results);
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage: driver MCU JOBS RESULTS");
    avr_t *avr = avr_make_mcu_by_name(argv[1]);
    require(avr && avr_init(avr) == 0, "simavr has no such chip");
    FILE *jobs = fopen(argv[2], "rb");
    FILE *results = fopen(argv[3], "wb");
    require(jobs && results, "cannot open the files");
    for (; load(avr, jobs); avr_reset(avr)) {
        run(avr);
        report(avr, results);
    }
    require(fclose(results) == 0, "cannot write the results");
    return 0;
}
