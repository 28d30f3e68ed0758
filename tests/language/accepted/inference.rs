// RUN: %expect %s && tilec %s -i 'rows<[8,64]>' --arch sm_90 -o %t.cubin
// Types that only later use, or only the context, supplies.
use host::things::*;

fn main() -> Result<(), Error> {
    let brace = '{';
    Ok(())
}

#[cutile::module]
mod kernels {
    use cutile::core::*;

    fn wide(value: i64) -> i64 {
        value
    }

    #[cutile::entry]
    fn literals(out: &mut Tensor<i64, { [4] }>, flag: bool) {
        let first = 1;
        let pair = (if flag { first } else { 5_000_000_000 }, [2, 3][1]);
        let max = max(pair.0, pair.1);
        let ramp = iota(shape![4]).reshape(shape![2, 2]) + wide(max);
        let value = if flag { return } else { ramp };
        out.store(value.reshape(const_shape![4]));
    }

    #[cutile::entry()]
    fn rows<const S: [i32; 2]>(out: &mut Tensor<f16, S>, x: &Tensor<f32, { [-1, -1] }>) {
        let tile = load_tile_like(x, out);
        let sums: Tile<f32, { [S[0], 1] }> = reduce_sum(tile, 1);
        let peak: Tile<f32, { [1] }> = reduce_max(sums.reshape(shape![S[0]]), 0);
        let peak: f32 = tile_to_scalar(peak.reshape(shape![]));
        out.store(convert_tile(tile / sums * peak));
    }
}
