// Every op, type and attribute of 13.3 survives each version's bytecode.
// RUN: %round-trip %s 13.3
// RUN: %round-trip %s 13.4
// RUN: %round-trip %s 13.5
cuda_tile.module @everything {
global private constant @table alignment = 16 <f32: [1.0, -2.5]> : tile<2xf32>
global @counter <i32: 0> : tile<1xi32>

entry @arithmetic() optimization_hints=<default = {occupancy = 2}, sm_90 = {num_cta_in_cga = 2, num_worker_warps_per_cta = 8}> {
  %i = iota : tile<8xi32>
  %j = constant <i32: -7> : tile<8xi32>
  %x = constant <f32: 0xFF800000> : tile<8xf32>
  %y = constant <f32: 0.1> : tile<8xf32>
  %m = constant <i1: [true, false, true, false, false, false, false, true]> : tile<8xi1>
  %v1 = constant <i1: true> : tile<16xi1>
  %v2 = constant <i64: [[1, -2], [3, 9223372036854775807]]> : tile<2x2xi64>
  %v3 = constant <i16: -1> : tile<i16>
  %v4 = constant <tf32: [1.0, 2.0]> : tile<2xtf32>
  %v5 = constant <f64: -0.0> : tile<f64>
  %v6 = constant <f8E5M2: 0.5> : tile<f8E5M2>
  %v7 = absi %i : tile<8xi32>
  %v8 = negi %i overflow<no_signed_wrap> : tile<8xi32>
  %v9 = andi %i, %j : tile<8xi32>
  %v10 = ori %i, %j : tile<8xi32>
  %v11 = xori %i, %j : tile<8xi32>
  %v12 = mulhii %i, %j : tile<8xi32>
  %v13 = addi %i, %j : tile<8xi32>
  %v14 = subi %i, %j overflow<no_wrap> : tile<8xi32>
  %v15 = muli %i, %j overflow<no_unsigned_wrap> : tile<8xi32>
  %v16 = shli %i, %j : tile<8xi32>
  %v17 = shri %i, %j signed : tile<8xi32>
  %v18 = maxi %i, %j unsigned : tile<8xi32>
  %v19 = mini %i, %j signed : tile<8xi32>
  %v20 = remi %i, %j signed : tile<8xi32>
  %v21 = divi %i, %j unsigned : tile<8xi32>
  %v22 = divi %i, %j signed rounding<positive_inf> : tile<8xi32>
  %v23 = absf %x : tile<8xf32>
  %v24 = ceil %x : tile<8xf32>
  %v25 = cos %x : tile<8xf32>
  %v26 = cosh %x : tile<8xf32>
  %v27 = exp %x : tile<8xf32>
  %v28 = floor %x : tile<8xf32>
  %v29 = log %x : tile<8xf32>
  %v30 = log2 %x : tile<8xf32>
  %v31 = negf %x : tile<8xf32>
  %v32 = rsqrt %x : tile<8xf32>
  %v33 = sin %x : tile<8xf32>
  %v34 = sinh %x : tile<8xf32>
  %v35 = tan %x : tile<8xf32>
  %v36 = tanh %x : tile<8xf32>
  %v37 = exp %x rounding<approx> : tile<8xf32>
  %v38 = exp2 %x flush_to_zero : tile<8xf32>
  %v39 = sqrt %x rounding<approx> flush_to_zero : tile<8xf32>
  %v40 = addf %x, %y rounding<zero> : tile<8xf32>
  %v41 = subf %x, %y flush_to_zero : tile<8xf32>
  %v42 = mulf %x, %y : tile<8xf32>
  %v43 = divf %x, %y rounding<full> : tile<8xf32>
  %v44 = atan2 %x, %y : tile<8xf32>
  %v45 = fpowf %x, %y : tile<8xf32>
  %v46 = remf %x, %y : tile<8xf32>
  %v47 = maxf %x, %y propagate_nan : tile<8xf32>
  %v48 = minf %x, %y flush_to_zero : tile<8xf32>
  %v49 = fma %x, %y, %x rounding<negative_inf> : tile<8xf32>
  %v50 = cmpf not_equal unordered %x, %y : tile<8xf32> -> tile<8xi1>
  %v51 = cmpi greater_than %i, %j, unsigned : tile<8xi32> -> tile<8xi1>
  %v52 = select %m, %x, %y : tile<8xi1>, tile<8xf32>
  %v53 = bitcast %x : tile<8xf32> -> tile<8xi32>
  %v54 = exti %i signed : tile<8xi32> -> tile<8xi64>
  %v55 = trunci %i : tile<8xi32> -> tile<8xi4>
  %v56 = ftof %x : tile<8xf32> -> tile<8xbf16>
  %v57 = ftoi %x unsigned : tile<8xf32> -> tile<8xi32>
  %v58 = itof %i signed : tile<8xi32> -> tile<8xf16>
  %v59 = assume bounded<-3, ?>, %i : tile<8xi32>
  %v60 = assume div_by<4, every 4 along 0>, %i : tile<8xi32>
  %v61 = assume same_elements<[2]>, %j : tile<8xi32>
}

entry @products() {
  %a = constant <f8E4M3FN: 1.0> : tile<16x32xf8E4M3FN>
  %b = constant <f8E4M3FN: 2.0> : tile<32x8xf8E4M3FN>
  %c = constant <f32: 0.0> : tile<16x8xf32>
  %d = mmaf %a, %b, %c fast_acc : tile<16x32xf8E4M3FN>, tile<32x8xf8E4M3FN>, tile<16x8xf32>
  %sa = constant <f8E8M0FNU: 1.0> : tile<16x1xf8E8M0FNU>
  %sb = constant <f8E8M0FNU: 2.0> : tile<1x8xf8E8M0FNU>
  %e = mmaf_scaled %a, %b, %c, %sa, %sb : tile<16x32xf8E4M3FN>, tile<32x8xf8E4M3FN>, tile<16x8xf32>, tile<16x1xf8E8M0FNU>, tile<1x8xf8E8M0FNU>
  %p = constant <i8: 1> : tile<8x8xi8>
  %q = constant <i32: 0> : tile<8x8xi32>
  %r = mmai %p, %p, %q signed unsigned : tile<8x8xi8>, tile<8x8xi8>, tile<8x8xi32>
}

entry @shapes(%n: tile<i32>) {
  %i = iota : tile<8xi32>
  %x = constant <f32: 1.0> : tile<8xf32>
  %row = reshape %i : tile<8xi32> -> tile<1x8xi32>
  %rows = broadcast %row : tile<1x8xi32> -> tile<2x8xi32>
  %turned = permute %rows [1, 0] : tile<2x8xi32> -> tile<8x2xi32>
  %twice = cat %row, %row dim = 1 : tile<1x8xi32>, tile<1x8xi32> -> tile<1x16xi32>
  %part = extract %i[%n] : tile<8xi32> -> tile<2xi32>
  %bytes = pack %i : tile<8xi32> -> tile<32xi8>
  %nibbles = unpack %bytes : tile<32xi8> -> tile<64xf4E2M1FN>
  %best:2 = reduce %x, %i dim=0 identities=[0xFF800000 : f32, -1 : i32] : tile<8xf32>, tile<8xi32> -> tile<f32>, tile<i32>
  (%a: tile<f32>, %b: tile<f32>, %c: tile<i32>, %d: tile<i32>) {
    yield %b, %c : tile<f32>, tile<i32>
  }
  %sums = scan %i dim=0 reverse=true identities=[0 : i32] : tile<8xi32> -> tile<8xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %sum = addi %a, %b : tile<i32>
    yield %sum : tile<i32>
  }
}

entry @pointers(%base: tile<ptr<f32>>) {
  %i = iota : tile<8xi32>
  %m = constant <i1: true> : tile<8xi1>
  %x = constant <f32: 1.0> : tile<8xf32>
  %y = constant <f32: 2.0> : tile<8xf32>
  %t = make_token : token
  %one = reshape %base : tile<ptr<f32>> -> tile<1xptr<f32>>
  %all = broadcast %one : tile<1xptr<f32>> -> tile<8xptr<f32>>
  %p = offset %all, %i : tile<8xptr<f32>>, tile<8xi32> -> tile<8xptr<f32>>
  %address = ptr_to_int %p : tile<8xptr<f32>> -> tile<8xi64>
  %v62 = int_to_ptr %address : tile<8xi64> -> tile<8xptr<f32>>
  %v63 = ptr_to_ptr %p : tile<8xptr<f32>> -> tile<8xptr<i8>>
  %v64 = get_global @table : tile<ptr<f32>>
  %v65 = alloca num_elem = 4, alignment = 16 global : tile<ptr<f32>>
  %v66:2 = load_ptr_tko weak %p : tile<8xptr<f32>> -> tile<8xf32>, token
  %v67:2 = load_ptr_tko acquire sys %p, %m, %x token=%t optimization_hints = <sm_90 = {latency = 3}> : tile<8xptr<f32>>, tile<8xi1>, tile<8xf32> -> tile<8xf32>, token
  %v68 = store_ptr_tko release device %p, %x, %m token=%t : tile<8xptr<f32>>, tile<8xf32>, tile<8xi1> -> token
  %v69 = join_tokens %t, %v68 : token
  %v70:2 = atomic_rmw_tko acq_rel tl_blk %p, addf, %x token=%t : tile<8xptr<f32>>, tile<8xf32> -> tile<8xf32>, token
  %v71:2 = atomic_cas_tko relaxed device %p, %x, %y, %m : tile<8xptr<f32>>, tile<8xf32>, tile<8xi1> -> tile<8xf32>, token
  %v72 = print_tko "%f \"é\"\n", %x token=%t : tile<8xf32> -> token
  %v73 = print_tko "plain" -> token
  assert %m, "holds" : tile<8xi1>
}

entry @views(%base: tile<ptr<f32>>, %n: tile<i32>, %s: tile<i32>) {
  %t = make_token : token
  %i = iota : tile<8xi32>
  %fixed = make_tensor_view %base, shape = [4], strides = [1] : tensor_view<4xf32, strides=[1]>
  %tensor = make_tensor_view %base, shape = [%n, 64], strides = [%s, 1] : tile<i32> -> tensor_view<?x64xf32, strides=[?,1]>
  %extents:2 = get_tensor_shape %tensor : tensor_view<?x64xf32, strides=[?,1]> -> tile<i64>
  %tiles = make_partition_view %tensor : partition_view<tile=(4x8), padding_value = neg_inf, tensor_view<?x64xf32, strides=[?,1]>, dim_map=[1, 0]>
  %counts:2 = get_index_space_shape %tiles : partition_view<tile=(4x8), padding_value = neg_inf, tensor_view<?x64xf32, strides=[?,1]>, dim_map=[1, 0]> -> tile<i32>
  %x, %loaded = load_view_tko relaxed device %tiles[%n, %s] token = %t optimization_hints = <sm_90 = {allow_tma = false}> : partition_view<tile=(4x8), padding_value = neg_inf, tensor_view<?x64xf32, strides=[?,1]>, dim_map=[1, 0]>, tile<i32> -> tile<4x8xf32>, token
  %windows = make_strided_view %tensor : strided_view<tile=(4x8), traversal_strides=[2,8], tensor_view<?x64xf32, strides=[?,1]>>
  %stored = store_view_tko weak %x, %windows[%s, %n] : tile<4x8xf32>, strided_view<tile=(4x8), traversal_strides=[2,8], tensor_view<?x64xf32, strides=[?,1]>>, tile<i32> -> token
  %rows = make_gather_scatter_view %tensor : gather_scatter_view<tile=(8x4), padding_value = zero, tensor_view<?x64xf32, strides=[?,1]>, sparse_dim=0>
  %gathered:2 = load_view_tko weak %rows[%i, %n] : gather_scatter_view<tile=(8x4), padding_value = zero, tensor_view<?x64xf32, strides=[?,1]>, sparse_dim=0>, tile<8xi32>, tile<i32> -> tile<8x4xf32>, token
  %sums = make_partition_view %tensor : partition_view<tile=(4x8), tensor_view<?x64xf32, strides=[?,1]>>
  %added = atomic_red_view_tko relaxed device %sums[%n, %s], addf, %x token = %t : tile<4x8xf32>, partition_view<tile=(4x8), tensor_view<?x64xf32, strides=[?,1]>>, tile<i32> -> token
}

entry @control(%c: tile<i1>, %f: tile<f32>) {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %grid:3 = get_num_tile_blocks : tile<i32>
  if %c {
    return
  }
  %sum = for %i in (%x to %grid#0, step %grid#1) : tile<i32> iter_values(%s = %y) -> (tile<i32>) {
    %next = if %c -> (tile<i32>) {
      continue %s : tile<i32>
    } else {
      yield %i : tile<i32>
    }
    continue %next : tile<i32>
  }
  for unsigned %i in (%x to %y, step %z) : tile<i32> {
  }
  %last = loop iter_values(%k = %sum) : tile<i32> -> tile<f32> {
    if %c {
      break %f : tile<f32>
    }
    continue %k : tile<i32>
  }
  %only = loop : tile<i32> {
    break %x : tile<i32>
  }
}
}
