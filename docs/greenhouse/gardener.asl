+dry(Plant) : garden.needs(Plant, Litres)
   <- .print("the ", Plant, " needs ", Litres, " l");
      water(Plant, Litres).
